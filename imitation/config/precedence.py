"""Which file Hydra reads when an option of the user's has the name of one of ours.

Hydra reads ours. So a release that adds an option would silently replace the user's own.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hydra._internal import config_loader_impl
from hydra._internal.config_repository import ConfigRepository
from hydra.core.object_type import ObjectType
from hydra.plugins.config_source import ConfigSource

_PACKAGE = Path(__file__).parents[1]
CONF_DIR = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
ALWAYS_OURS = {
    "agent": "bc ddpg dqn ppo sac td3",
    "discriminator": "cnn mlp shaped",
    "env": "acrobot ant bipedalwalker bipedalwalker_hardcore cartpole gym halfcheetah hopper "
    "humanoid lunarlander minigrid mountaincar pendulum pong walker2d",
    "experiment": "di_engine_cartpole di_engine_lunarlander di_engine_pong di_engine_walker2d "
    "rl_toolkit rl_toolkit_halfcheetah tianshou_hardcore",
    "guidance": "bc none",
    "logger": "local tensorboard wandb",
    "policy": "cnn mlp",
    "reward_model": "airl constant drex env gail gcl icm ngu pdeil pwil red rnd saved sqil trex",
    "search": "gail",
}
"""Release 1.0's options, which have always meant ours. Never add to these."""


class TheirsFirst(ConfigRepository):
    """Hides our file of an option that the user has too, and our values tuned for that option."""

    def _find_object_source(
        self, config_path: str, object_type: ObjectType | None
    ) -> ConfigSource | None:
        theirs = [source for source in self.sources if _is_theirs(source)]
        if theirs and object_type == ObjectType.CONFIG:
            for group, option in _options_in(config_path.removesuffix(".yaml")):
                is_new = option not in ALWAYS_OURS.get(group, "").split()
                if is_new and any(each.is_config(f"{group}/{option}") for each in theirs):
                    return next((each for each in theirs if each.is_config(config_path)), None)
        return super()._find_object_source(config_path, object_type)


def _is_theirs(source: ConfigSource) -> bool:
    is_ours = source.path in (str(CONF_DIR), "imitation.conf")
    return not is_ours and source.provider not in ("hydra", "schema")


def _options_in(config_path: str) -> list[tuple[str, str]]:
    """The option that a file is, or those that a tuned layer is for, each with its group."""
    group, _, option = config_path.rpartition("/")
    if not config_path.startswith("tuned/"):
        return [(group, option)] if group and not group.startswith("hydra") else []
    _, layer, *options = config_path.split("/")
    defaults = (CONF_DIR / "config.yaml").read_text(encoding="utf-8")
    pattern = re.search(rf"tuned/{re.escape(layer)}: (.*)", defaults)
    return list(
        zip(re.findall(r"\$\{(\w+)\}", pattern[1] if pattern else ""), options, strict=False)
    )


@contextmanager
def theirs_first() -> Iterator[None]:
    """Hydra has no setting for its repository. A sweep's workers get a pickle of this one."""
    names = vars(config_loader_impl)
    previous, names["ConfigRepository"] = names["ConfigRepository"], TheirsFirst
    try:
        yield
    finally:
        names["ConfigRepository"] = previous
