"""Which keys an env has: its own if we know it, and else a default for its action space."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from string import ascii_lowercase
from typing import Any

from gymnasium.spaces import Discrete

from imitation.envs import Environment

REST = "none"
"""In the place of a key: the value that a number has while none of its keys is down."""
ARROWS = ("left", "right", "down", "up")
COMMAND_LETTERS = "nqr"
CHARACTERS = [*"1234567890", *(each for each in ascii_lowercase if each not in COMMAND_LETTERS)]
NEIGHBOURS = [*ARROWS, *"adswjlkizxcvfhgtuobm1234567890"]  # Two by two, the lower value first.


@dataclass(frozen=True)
class Layout:
    keys: Sequence[str]
    """As `person.keys`."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    strength: float = 1.0
    waits: bool = False
    place: Callable[[Any], Any] | None = None
    """If an action is a point of the picture: where the thing that follows it is, in an env."""


def _robot_arm(gripper: str, strength: float) -> Layout:
    meanings = {"up": "away", "down": "nearer", "left": "left", "right": "right"}
    meanings |= {"w": "raise", "s": "lower", "x": "grip", "z": "let go"}
    return Layout(["up/none/down", "left/none/right", "s/none/w", gripper], meanings, strength)


PUSHING = {"left": "push left", "right": "push right"}
FLYING = {"left": "tilt left", "up": "main engine", "right": "tilt right"}
GRID = {"left": "turn left", "right": "turn right", "up": "forward", "x": "pick up", "z": "drop"}
KNOWN = {
    "CartPole": Layout(["left/right"], PUSHING),
    "MountainCar(Continuous)?": Layout(["left/none/right"], PUSHING),
    "Pendulum|Acrobot": Layout(
        ["right/none/left"], {"left": "turn anticlockwise", "right": "turn clockwise"}
    ),
    "LunarLander": Layout(["none/left/up/right"], FLYING),
    "LunarLanderContinuous": Layout(["none/up", "left/none/right"], FLYING),
    "Pong": Layout(["none/x/up/down"], {"x": "serve", "up": "up", "down": "down"}),
    "(MiniGrid|BabyAI).*": Layout(
        ["left/right/up/x/z/t/d"], GRID | {"t": "open or close", "d": "done"}, waits=True
    ),
    r"Fetch\w+": _robot_arm("x/z", strength=0.25),
    "metaworld/.*": _robot_arm("z/x", strength=0.5),
    "PushT": Layout(
        ["left/none/right", "up/none/down"],
        {key: key for key in ARROWS},
        strength=0.06,
        place=lambda env: env.unwrapped.agent.position,
    ),
}


def layout_of(environment: Environment) -> Layout:
    codec = environment.spaces.actions
    for name, layout in KNOWN.items():
        # A wrapper or an argument may have changed the actions.
        fits = len(layout.keys) == len(codec.low) and all(
            keys.count("/") < count for keys, count in zip(layout.keys, codec.choices, strict=False)
        )
        if fits and re.search(rf"(^|[:/])({name})-v\d+$", environment.id):
            return layout
    is_a_grid = isinstance(environment.spaces.observation_space, Discrete)
    return Layout(_default_keys(codec.choices or [0] * len(codec.low)), waits=is_a_grid)


def _default_keys(counts: Sequence[int]) -> list[str]:
    """For numbers with that many values each, or 0 for a continuous one."""
    if len(counts) == 1 and counts[0]:
        return ["/".join(ARROWS[:2] if counts[0] == 2 else CHARACTERS[: counts[0]])]
    free, chosen = iter(NEIGHBOURS), []
    for count in counts:
        keys = [*islice(free, max(count - 1, 1) if count else 2)]
        keys.insert(len(keys) // 2, REST)
        chosen.append("/".join(keys[: count or None]))
    return chosen
