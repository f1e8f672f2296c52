"""No number of any option gets past the checks, whichever key it is."""

import inspect
import math
from functools import partial

import pytest
from hydra.utils import get_class

from imitation import ImitationError
from imitation.config.composition import compose_config, group_options
from imitation.data.arguments import checked
from imitation.demos.keys import DemoKeys
from imitation.recipes.draft import Constants
from imitation.training.schedule import Schedule, SelectionKeys
from tests.support import imitate

GROUPS = ("agent", "guidance", "policy", "reward_model", "discriminator", "logger")
OPTIONS = [(group, option) for group in GROUPS for option in group_options()[group]]
MAY_BE_NEGATIVE = {"initial_log_std", "target_entropy", "log_prob_floor", "offset", "value"}
MAY_BE_NEGATIVE |= {"shift_actions", "drop_columns", "ranks", "select"}
NOT_ZERO = ("learning_rate", "_size", "_sizes", "_every", "num_envs", "round_steps", "tau")


SECTIONS = {
    "demos": DemoKeys,
    "schedule": Schedule,
    "selection": SelectionKeys,
    "recipe": Constants,
}


@pytest.mark.parametrize(
    ("group", "option"), [*OPTIONS, ("env", "hopper"), *((name, None) for name in SECTIONS)]
)
def test_negative_zero_and_nan_are_refused_by_name(group, option):
    chosen = [f"{group}={option}"] if option else []
    keys = compose_config(chosen + ["reward_model.path=x"] * (option == "saved"))[group]
    target = SECTIONS.get(group) or get_class(
        keys.pop("_target_", "").replace("GAILProximity", "GAIL")
    )
    keys = {key: keys[key] for key in keys.keys() & inspect.signature(target).parameters.keys()}
    check = partial(checked, group, target)
    for key, usual in keys.items():
        absurd = [math.nan, math.inf] + [-1] * (key not in MAY_BE_NEGATIVE)
        absurd += [0] * key.endswith(NOT_ZERO) + [10**12] * key.endswith(("batch_size", "_sizes"))
        for value in absurd:
            with pytest.raises(ImitationError, match=f"^{group}.{key}="):
                check({key: [value] if isinstance(usual, list) else value})


@pytest.mark.parametrize(
    "override",
    [
        *("steps=-1", "steps=nan", "steps=0", "seed=-1", "repeats=0", "threads=0"),
        *("env.num_envs=1e9", "agent.replay_size=1e13", "agent.round_steps=1e13"),
        *("reward_model.window=1e13", "reward_model.env_weight=2", "reward_model.env_weight=nan"),
        *("reward_model.proximity_weight=-1", "reward_model.proximity_width=0", "goal=maybe"),
        *("agent.residual_scale=0", "time_scale=0", "selection.episodes=x", "demos.fps=0"),
    ],
)
def test_the_command_refuses_them_before_it_makes_a_folder(tmp_path, capsys, override):
    assert imitate("train", "env=pendulum", override, "hydra.run.dir=run") == 1
    assert capsys.readouterr().err.startswith(f"error: {override.partition('=')[0]}=")
    assert not any(tmp_path.iterdir())
