"""From the keys of env=robot to an `Environment`, and its clips as demonstrations."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from imitation.data.arguments import construct
from imitation.demos.audit.findings import Audit
from imitation.demos.episodes import Episode, Recording, digest
from imitation.demos.keys import DemoKeys
from imitation.demos.selection import Demonstrations
from imitation.envs import Environment
from imitation.errors import ImitationError
from imitation.motion.keys import RobotKeys

if TYPE_CHECKING:
    from imitation.motion.measures import Measures
    from imitation.motion.setup import Setup

OF_CLIPS = (
    *("path", "episodes", "drop_episodes", "fps"),
    *("delimiter", "decimal", "max_gigabytes", "held_out", "bundled", "bundled_episodes"),
)
"""The `demos` keys that apply to them."""


@dataclass(frozen=True)
class RobotEnvironment(Environment):
    setup: Setup = None  # type: ignore[assignment]

    @cached_property
    def measures(self) -> Measures:
        from imitation.motion.measures import Measures

        return Measures(self.setup)

    def measure(self, episode: Episode) -> dict[str, float]:
        return self.measures.of(episode)

    def demonstrations(self, keys: DemoKeys) -> Demonstrations:
        """The clips' states are the first columns of an observation."""
        setup, episodes = self.setup, []
        for each in setup.references:
            states = np.r_[each.states, each.states[: int(each.loops)]].astype(np.float32)
            episodes.append(Episode(states[:-1], None, None, states[1:], False))
        # The digest is of the files' own numbers, which no version of MuJoCo changes.
        parts = [x for clip in setup.clips for x in (clip.columns, clip.root) if x is not None]
        as_read = [Episode(x.ravel(), None, None, x.ravel()[1:], False) for x in parts]
        layouts = dict.fromkeys(clip.layout for clip in setup.clips)
        recording = Recording(as_read, setup.containers, layouts)
        keys = replace(keys, columns=range(setup.layout.size), held_out=0.0, episodes=None)
        audit = Audit(recording, self, keys, episodes, findings=[*setup.findings])
        return Clips(keys, setup.path, recording, digest(as_read), audit)


class Clips(Demonstrations):
    @property
    def repairs(self) -> list[str]:
        return []


def robot_environment(demos: DemoKeys, **keys: Any) -> RobotEnvironment:
    from imitation.motion.setup import set_up  # Only now, since these import MuJoCo.
    from imitation.motion.simulation import RobotEnv

    for key in (each.name for each in fields(demos) if each.name not in OF_CLIPS):
        value, usual = getattr(demos, key), getattr(DemoKeys(), key)
        if any(value.values()) if key == "fields" else value not in (usual, [], "all"):
            raise ImitationError(f"demos.{key} does not apply to a motion clip. Leave it out.")
    common = {each.name: keys.pop(each.name) for each in fields(Environment) if each.name in keys}
    own = construct("env", partial(RobotKeys, **keys))
    own = replace(own, model=own.model.expanduser().absolute(), tracks=bool(own.tracks))
    setup = set_up(own, demos)
    plain = construct("env", partial(Environment, **common), id=f"robot/{own.model.stem}")
    limit = {"max_episode_steps": max(1, round(own.seconds * setup["rate"]))}
    made: dict[str, Any] = {
        "function": partial(RobotEnv, setup),
        "kwargs": limit | plain.kwargs,
        "setup": setup,
    }
    return RobotEnvironment(**vars(plain) | made)
