"""Plays whole episodes in envs of their own, and scores them."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Protocol, runtime_checkable

import numpy as np

from imitation.cloning import held_out_loss
from imitation.data.nested import leaves
from imitation.data.pacing import Phase
from imitation.data.streams import Stream
from imitation.demos.episodes import Episode, mean_return
from imitation.envs.guard import refuse_non_finite
from imitation.envs.making import Environment
from imitation.envs.playing import Outcome, Playing, reset_together, step_together
from imitation.envs.pool import Pool
from imitation.envs.wrappers import Env
from imitation.nets.policy import Policy
from imitation.runs.folder import Row
from imitation.task.closeness import Closeness
from imitation.task.reaching import InferredSuccess
from imitation.task.task import Task
from imitation.training.noise import NoisyPolicy
from imitation.training.repeatability import repeatable

log = logging.getLogger(__name__)
ENVS_AT_ONCE = 10
RANDOM_EPISODES = 20

Actor = Callable[[list[Any]], Any]
"""From the observations of several envs to their actions, all in the env's own terms."""


@runtime_checkable
class Beginner(Protocol):
    """An actor that must know which episode each observation belongs to, as a policy does."""

    def begin(self, seeds: Sequence[int]) -> Callable[[list[Any], Sequence[int]], Any]: ...


def begun(
    actor: Actor | Beginner, seeds: Sequence[int]
) -> Callable[[list[Any], Sequence[int]], Any]:
    return actor.begin(seeds) if isinstance(actor, Beginner) else lambda seen, _: actor(seen)


@dataclass(frozen=True, eq=False)
class PlayedEpisode(Episode):
    outcome: Outcome


class RolloutWorker:
    """The n-th episode always starts from the same state, so it keeps no random state."""

    def __init__(
        self,
        environment: Environment,
        seed: int,
        purpose: str = "evaluation",
        at_once: int = ENVS_AT_ONCE,
        pool: Pool | None = None,
    ) -> None:
        # Purposes start from different states, so no policy is scored on its demonstration's.
        self.environment, self.seed, self.purpose = environment, seed, purpose
        self.envs: list[Env] = []
        self.at_once, self.pool, self.owns_pool = at_once, pool or Pool(), pool is None

    def seeds(self, episodes: int) -> list[int]:
        stream = Stream(self.seed, self.purpose)
        return [stream.seed() for _ in range(episodes)]

    def play(
        self,
        actor: Actor | Beginner,
        episodes: int,
        skip: int = 0,
        most_steps: int | None = None,
        until: Callable[[Playing], bool] = lambda game: False,
    ) -> Iterator[PlayedEpisode]:
        def is_over(game: Playing) -> bool:
            return len(game.actions) == most_steps or until(game)

        seeds = self.seeds(skip + episodes)[skip:]
        if lacking := range(len(self.envs), min(episodes, self.at_once)):
            self.envs += self.pool.make(self.environment, lacking)
        phase = Phase(f"playing for {self.purpose}")
        longest = most_steps or self.environment.time_limit
        for start in range(0, episodes, self.at_once):
            batch = seeds[start : start + self.at_once]

            def tell(steps: int, before: int = start, count: int = len(batch)) -> None:
                phase.tell((before + count * steps / longest) / episodes)

            with repeatable(threads=1):  # More only wait for each other, on such small batches.
                played = self._play_together(actor, batch, is_over, tell)
            yield from played

    def close(self) -> None:
        for env in self.envs:
            env.close()
        if self.owns_pool:
            self.pool.close()

    def _play_together(
        self,
        actor: Actor | Beginner,
        seeds: list[int],
        is_over: Callable[[Playing], bool],
        tell: Callable[[int], None],
    ) -> list[PlayedEpisode]:
        codec = self.environment.spaces.observations
        games = [*map(self.environment.game, self.envs[: len(seeds)])]
        reset_together(games, seeds)
        seen = {game: [copied(game.observation)] for game in games}
        rewards: dict[Playing, list[float]] = {game: [] for game in games}
        terminations: dict[Playing, bool] = {}
        act = begun(actor, seeds)
        while running := [game for game in games if game not in terminations]:
            actions = act([seen[game][-1] for game in running], [*map(games.index, running)])
            tell(len(running[0].actions))
            steps = step_together(running, actions)
            for game, (reward, terminated, truncated) in zip(running, steps, strict=True):
                seen[game].append(copied(game.observation))
                rewards[game].append(reward)
                if terminated or truncated or is_over(game):
                    terminations[game] = terminated
        return [_episode(g, codec.stack(seen[g]), rewards[g], terminations[g]) for g in games]


def copied(observation: Any) -> Any:
    """An env may write its next observation into the same arrays."""
    return observation.copy() if isinstance(observation, np.ndarray) else deepcopy(observation)


def _episode(
    game: Playing, states: np.ndarray, rewards: list[float], terminated: bool
) -> PlayedEpisode:
    refuse_non_finite([*leaves(states)])
    steps = states[:-1], np.array(game.actions), np.array(rewards, np.float32), states[1:]
    return PlayedEpisode(*steps, terminated, game.outcome())


def random_actor(environment: Environment, seed: int) -> Actor:
    space = deepcopy(environment.spaces.action_space)
    space.seed(seed)
    return lambda running: [space.sample() for _ in running]


@dataclass(frozen=True)
class ReferenceReturns:
    """The returns that score 0 and 1. Neither depends on the run's seed."""

    random_return: float | None
    reference_return: float | None

    @classmethod
    def measure(
        cls,
        environment: Environment,
        reference_return: float | None,
        count: int = RANDOM_EPISODES,
        pool: Pool | None = None,
    ) -> "ReferenceReturns":
        with closing(RolloutWorker(environment, seed=0, pool=pool)) as worker:
            episodes = worker.play(random_actor(environment, seed=0), count)
            returns = [mean_return([episode]) for episode in episodes]  # Frames are not kept.
        return cls(float(np.array(returns, dtype=float).mean()), reference_return)

    @property
    def span(self) -> float:
        """NaN without both."""
        low, high = self.random_return, self.reference_return
        return np.nan if low is None or high is None else high - low

    def score(self, episode_return: float) -> float | None:
        if self.random_return is None or not self.span > 0:
            return None
        return (episode_return - self.random_return) / self.span


def evaluate(
    policy: Policy | NoisyPolicy,
    worker: RolloutWorker,
    episodes: int,
    anchors: ReferenceReturns,
    closeness: Closeness | None = None,
    inferred: InferredSuccess | None = None,
) -> dict[str, Any]:
    """The deterministic policy's results under the env's own reward."""
    returns, outcomes, near, measured = [], [], [], []
    for episode in worker.play(policy, episodes):
        returns.append(mean_return([episode]))
        outcomes.append(episode.outcome)
        reached = {"inferred_success_rate": inferred.of(episode)} if inferred else {}
        measured.append(worker.environment.measure(episode) | reached)
        near += [closeness.of(episode)] if closeness else []
    values = np.array(returns, dtype=float)
    score = anchors.score(float(values.mean()))
    return {
        "episodes": episodes,
        "return_mean": float(values.mean()),
        "return_std": float(values.std()),
        "length_mean": fmean(outcome.length for outcome in outcomes),
        "score": score,
        "score_std": None if score is None else float(values.std()) / anchors.span,
        **({"closeness": fmean(near), "closeness_std": float(np.std(near))} if near else {}),
        **{key: fmean(each[key] for each in measured) for key in measured[0]},
        **info_means(outcomes),
    }


def info_means(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """Of what `info` told. An env may mention success only when it happens."""
    names = {name: None for outcome in outcomes for name in outcome.logged}
    means = {n: fmean(each.logged[n] for each in outcomes if n in each.logged) for n in names}
    if any(outcome.success is not None for outcome in outcomes):
        means["success_rate"] = fmean(bool(outcome.success) for outcome in outcomes)
    return means


class Evaluator:
    """Judges a policy by all that a task offers: episodes in its env, and held-out steps."""

    def __init__(
        self, task: Task, seed: int, anchors: ReferenceReturns, pool: Pool | None = None
    ) -> None:
        self.held_out, self.anchors = task.held_out, anchors
        self.worker = task.environment and RolloutWorker(task.environment, seed, pool=pool)
        self.closeness, self.inferred = task.closeness, task.inferred_success
        self.unchecked = task.environment.log_info if task.environment else ()

    def in_env(self, policy: Policy | NoisyPolicy, episodes: int) -> Row:
        assert isinstance(self.worker, RolloutWorker)
        return evaluate(policy, self.worker, episodes, self.anchors, self.closeness, self.inferred)

    def assess(self, policy: Policy, episodes: int, untaught: Policy | None = None) -> Row:
        """`untaught` stands in for it on the held-out episodes."""
        result: Row = {}
        if self.worker:
            result |= self.in_env(policy, episodes)
            for name in (name for name in self.unchecked if f"info/{name}" not in result):
                log.warning("No step so far had %s in its info. Check env.log_info.", name)
            self.unchecked = ()
        if self.held_out:
            with repeatable(threads=1):
                result["held_out_loss"] = held_out_loss(untaught or policy, self.held_out)
        return result

    def close(self) -> None:
        if self.worker:
            self.worker.close()
