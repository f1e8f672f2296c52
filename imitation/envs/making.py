"""How to make the env: the `env` keys."""

import importlib
import logging
import math
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import count, islice
from pathlib import Path
from typing import Any, Literal

import gymnasium as gym

from imitation.data.arguments import Count, Size, Width
from imitation.data.spaces import Spaces
from imitation.envs.failures import explained
from imitation.envs.functions import EnvFunction, function_of, make_with
from imitation.envs.guard import Guard
from imitation.envs.playing import Playing
from imitation.envs.wrappers import Columns, Env, succeeded
from imitation.errors import ImitationError

HELD = re.compile(r"(^|:)(Fetch|HandReach|HandManipulate)")  # Their goal must be met at the end.
PROBED_STEPS, PROBED_EPISODES = 10_000, 300
SLOW_STEP, TIMED_STEPS = 0.01, 5  # Seconds from which an env counts as slow.
REPEATING_WRAPPERS = {  # Each with the attribute that says how often.
    "ActionRepeat": "times",
    "AtariPreprocessing": "frame_skip",
    "MaxAndSkipObservation": "_skip",
    "RepeatAction": "num_repeats",
}
STATEFUL_WRAPPERS: dict[type, str] = {
    gym.wrappers.NormalizeObservation: "policy.normalize_observations",
    gym.wrappers.NormalizeReward: "reward_model.normalize_returns",
}


@dataclass(frozen=True)
class Environment:
    """A gymnasium id with its arguments and wrappers, and how many copies collect together."""

    id: str
    num_envs: Width = 8
    training_time_limit: Size | Literal["auto"] | None = "auto"
    """Time out a training episode after this many steps. Evaluation is not affected."""
    kwargs: dict[str, Any] = field(default_factory=dict)
    wrappers: Sequence[Callable[[Env], Env]] = ()
    training_wrappers: Sequence[Callable[[Env], Env]] = ()
    """Around the others, and never in an evaluation. They must keep the spaces."""
    processes: Count = 0
    log_info: Sequence[str] = ()
    success_at: Literal["any", "last"] | None = None
    task: str | None = None
    """Of a suite. Its preset makes `id` of this."""
    function: EnvFunction | None = None
    """Makes the env in gymnasium's place. `id` is then only its name."""
    image_encoder: str | None = None
    actions: gym.spaces.Box | None = None
    """The action space, with what the demonstrations show of its rotations."""
    is_slow: bool = False
    """If so, its `processes` also play the episodes that validate and evaluate."""

    def __post_init__(self) -> None:
        if self.task is not None and self.task not in self.id:
            raise ImitationError(
                f"env.task={self.task} does not apply to {self.id}. "
                "Choose env=metaworld or env=fetch, or leave it out."
            )

    def make(self) -> Env:
        look_in_working_directory(self.id)
        with explained(self.id):
            if self.id.startswith("metaworld/"):
                importlib.import_module("imitation.envs.meta_world")
            _log_mujoco_warnings(self.id)
            if function := self.function or function_of(self.id):
                env = make_with(function, **self.kwargs)
            else:
                env = gym.make(self.id, **{"disable_env_checker": True, **self.kwargs})
            for wrapper in self.wrappers:
                env = wrapper(env)
        for layer in wrappers_of(env):
            if key := STATEFUL_WRAPPERS.get(type(layer)):
                raise ImitationError(
                    f"{type(layer).__name__} keeps statistics that neither the demonstrations nor "
                    f"a saved policy would share. Remove it, and use {key}=true."
                )
        return Guard(env, self.id)

    @property
    def spaces(self) -> Spaces:
        return self._interface[0]

    @property
    def time_limit(self) -> int:
        return self._interface[1]

    @cached_property
    def _interface(self) -> tuple[Spaces, int]:
        with closing(self.make()) as env:
            if self.function:
                self._refuse_to_share(env)
            spaces = Spaces(
                env.observation_space, self.actions or env.action_space, self.image_encoder
            )
            if (limit := time_limit(env) or _own_limit(env)) is None:
                raise ImitationError(
                    f"{self.id} has no time limit, so an evaluation might never end. "
                    "Give it one with +env.kwargs.max_episode_steps=1000."
                )
            return spaces, limit

    @cached_property
    def step_seconds(self) -> float:
        """The quickest of a few, since a busy machine only ever adds to it."""
        seconds = []
        with closing(self.make()) as env:
            env.reset(seed=0)
            env.action_space.seed(0)
            for _ in range(TIMED_STEPS):
                action, started = env.action_space.sample(), time.perf_counter()
                *_, terminated, truncated, _ = env.step(action)
                seconds.append(time.perf_counter() - started)
                if terminated or truncated:
                    break
        return float(f"{min(seconds):.2g}")

    def reports_success(self) -> bool:
        """Whether `info` reports success or its lack from the first step on, as a robot's does."""
        with closing(self.make()) as env:
            env.reset(seed=0)
            env.action_space.seed(0)
            return succeeded(env.step(env.action_space.sample())[-1]) is not None

    def mentions_success(self) -> bool:
        """In some step of random play. An env may do so only when it happens."""
        with closing(self.make()) as env:
            steps = islice(_random_steps(env), PROBED_STEPS // 5)
            return any(succeeded(info) is not None for *_, info in steps)

    def _refuse_to_share(self, env: Env) -> None:
        with closing(self.make()) as other:
            if other.unwrapped is env.unwrapped:
                raise ImitationError(
                    f"{self.id} returns the same env each time, and a run steps several at once. "
                    "Make a new one inside the function."
                )

    def measure(self, episode: Any) -> dict[str, float]:
        """What else an evaluation reports of an episode."""
        return {}

    def game(self, env: Env) -> Playing:
        """For episodes in an env that this has made."""
        is_held = self.success_at == "last" or (self.success_at is None and self.holds_its_goal)
        return Playing(env, self.log_info, must_last=is_held)

    def play(self, env: Env, seed: int) -> Playing:
        (game := self.game(env)).reset(seed)
        return game

    @property
    def holds_its_goal(self) -> bool:
        return bool(HELD.search(self.id))

    def showing(self, columns: Sequence[int]) -> "Environment":
        """The same env, with only these columns of its observation."""
        codec = self.spaces.observations
        if codec.images or codec.whole.any() or self.spaces.encoder:
            raise ImitationError(
                "demos.columns can name a part only of continuous observations, and these have "
                "pictures or discrete values. Give a file with whole observations."
            )
        view = partial(Columns, codec=codec, columns=list(columns))
        return replace(self, wrappers=[*self.wrappers, view])

    def steps_a_second(self) -> float:
        with closing(self.make()) as env:
            seconds = getattr(env.unwrapped, "dt", None)
            usual = 1 / seconds if seconds else env.metadata.get("render_fps")
            # Where an env states a rate of control, as PushT does, its dt is that of its physics.
            if not (rate := getattr(env.unwrapped, "control_hz", usual)):
                raise ImitationError(
                    f"demos.fps needs the env's own rate, and {self.id} has neither a dt nor "
                    "metadata['render_fps']. Give it one, or leave the key out."
                )
            return rate / frames_a_step(env)

    @property
    def training_horizon(self) -> int:
        limit = self.training_time_limit
        return min(self.time_limit, limit) if isinstance(limit, int) else self.time_limit

    def make_for_training(self) -> Env:
        env = plain = self.make()
        with explained(self.id):
            for wrapper in self.training_wrappers:
                env = wrapper(env)
        if (env.observation_space, env.action_space) != (
            plain.observation_space,
            plain.action_space,
        ):
            raise ImitationError(
                "A training wrapper changes the env's spaces. Move it to env.wrappers."
            )
        limit = self.training_time_limit
        return gym.wrappers.TimeLimit(env, limit) if isinstance(limit, int) else env


def time_limit(env: Env) -> int | None:
    """In steps of the outermost wrapper. MiniGrid's envs count their own, as `max_steps`."""
    if getattr(env.unwrapped, "max_steps", None) == 0:
        env.reset(seed=0)  # BabyAI sets it with the mission.
    own = getattr(env.unwrapped, "max_steps", None)
    limit = own if isinstance(own, int) else None
    for layer in reversed([*wrappers_of(env)]):
        if isinstance(layer, gym.wrappers.TimeLimit):
            # Private, but `spec` has the limit only for a registered env.
            limit = min(layer._max_episode_steps, limit or layer._max_episode_steps)
        elif limit is not None:
            limit = -(-limit // _repeats(layer))
    return limit


def _own_limit(env: Env) -> int | None:
    """Of an env that counts its steps itself: the length at which it cuts two episodes."""
    lengths = set()
    for length, truncated, _ in islice(_random_steps(env), PROBED_STEPS):
        if truncated and length in lengths:
            return length
        lengths |= {length} if truncated else set()
    return None


def _random_steps(env: Env) -> Iterator[tuple[int, bool, dict[str, Any]]]:
    """Each one's number in its episode, whether it timed out, and its info.

    Every other episode holds one action, which often lives longer than random ones do.
    """
    actions = deepcopy(env.action_space)  # Some envs make theirs anew at a reset.
    actions.seed(0)
    for seed in range(PROBED_EPISODES):
        env.reset(seed=seed)
        held = actions.sample()
        for length in count(1):
            *_, terminated, truncated, info = env.step(held if seed % 2 else actions.sample())
            yield length, truncated and not terminated, info
            if terminated or truncated:
                break


def frames_a_step(env: Env) -> int:
    """How many of the simulator's own steps one of the env's takes."""
    return math.prod(map(_repeats, wrappers_of(env)))


def _repeats(layer: Env) -> int:
    return vars(layer).get(REPEATING_WRAPPERS.get(type(layer).__name__, ""), 1)


def wrappers_of(env: Env) -> Iterator[Env]:
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env


def _log_mujoco_warnings(env_id: str) -> None:
    """Left alone, MuJoCo prints them and writes MUJOCO_LOG.TXT in the working directory."""
    spec = gym.registry.get(env_id)
    if "mujoco" in sys.modules or (spec is not None and "mujoco" in str(spec.entry_point)):
        import mujoco

        mujoco.set_mju_user_warning(logging.getLogger(__name__).debug)


def look_in_working_directory(env_id: str) -> None:
    """An installed command does not, but that is where the module of module:Name-v0 often is."""
    if ":" in env_id and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
        importlib.invalidate_caches()
