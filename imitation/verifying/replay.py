"""Plays the demonstrations' own actions in the env, from their own starts."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import count, repeat
from statistics import fmean

import numpy as np

from imitation.data.nested import as_rows
from imitation.data.seeds import draw_seed, named_generator
from imitation.demos.audit.findings import counted
from imitation.demos.episodes import Episode
from imitation.envs import Environment
from imitation.envs.playing import Outcome, Playing
from imitation.verifying.predictors import Simulated
from imitation.verifying.survey import Survey

SPARE_SEEDS = 10  # After so many seeds in a row that start no episode, a series is given up.
OPENINGS, OPENING = 3, 30  # Episodes that are retraced, and steps of each.
ASTRAY = 0.1  # Of the episode's own range, in some column of its last state.


@dataclass(frozen=True)
class Replay:
    episodes: int
    """Those that were played, since the env could be put in their first state."""
    of: int
    followed: int = 0
    """Those that ended where the file does."""
    return_mean: float | None = None
    success_rate: float | None = None

    def __str__(self) -> str:
        if not self.episodes:
            return "not possible: no seed gives an episode's start, and the env cannot be put there"
        played = f"{self.episodes} of {counted(self.of, 'episode')} played"
        played += f", and {self.followed} ended where the file does"
        if self.return_mean is None:
            return f"{played}, so the replay cannot tell their return"
        rate = "" if self.success_rate is None else f", success rate {self.success_rate:.2f}"
        return f"{played}; mean return {self.return_mean:,.1f}{rate}"


@np.errstate(all="ignore")
def replay_actions(episodes: Sequence[Episode], environment: Environment) -> Replay:
    with closing(Survey(environment)) as survey:
        played = [_played(episode, game, survey) for episode, game in _games(episodes, survey)]
    if not played:
        return Replay(0, len(episodes))
    outcomes, followed, _ = zip(*played, strict=True)
    if 2 * sum(followed) < len(played):  # By chance or by chaos, these are other episodes.
        return Replay(len(played), len(episodes), sum(followed))
    is_told = any(each.success is not None for each in outcomes)
    rate = fmean(bool(each.success) for each in outcomes) if is_told else None
    returns = fmean(each.own_return for each in outcomes)
    return Replay(len(played), len(episodes), sum(followed), returns, rate)


def ends_any(episodes: Sequence[Episode], survey: Survey) -> bool:
    """Whether the env, played from an episode's start, terminates where the episode does."""
    played = (_played(episode, game, survey) for episode, game in _games(episodes, survey))
    return any(followed and terminated for _, followed, terminated in played)


def _games(episodes: Sequence[Episode], survey: Survey) -> Iterator[tuple[Episode, Playing]]:
    """A seed restores all of a start, also what the observation hides, so those come first."""
    environment, left = survey.environment, list(episodes)
    for episode, game in _seeded(episodes, survey):
        left.remove(episode)
        yield episode, game
    if left and survey.is_numeric and (simulator := Simulated(survey, has_actions=True)).is_sure:
        for episode in left:
            game = environment.play(survey.env, 0)
            simulator.place(as_rows(episode.observations[:1])[0].astype(float))
            yield episode, game


def _seeded(episodes: Sequence[Episode], survey: Survey) -> Iterator[tuple[Episode, Playing]]:
    left = {episode: as_rows(episode.observations[:1])[0] for episode in episodes}
    recording = named_generator(0, "recording")  # As `imitate record` draws them.
    for series in (map(draw_seed, repeat(recording)), count()):
        misses = 0
        while left and misses < SPARE_SEEDS:
            game = survey.environment.play(survey.env, next(series))
            start = survey.row(game.observation)
            same = [episode for episode, first in left.items() if _is_same(first, start)]
            misses = 0 if same else misses + 1
            for episode in same[:1]:
                del left[episode]
                yield episode, game


def repeats_exactly(episodes: Sequence[Episode], survey: Survey) -> bool:
    """Whether the env, from a seed, retraces some episodes' openings. Then nothing is in doubt."""
    some, retraced = [each.part(0, OPENING) for each in episodes[:OPENINGS]], 0
    for episode, game in _seeded(some, survey) if some[0].actions is not None else ():
        actions = as_rows(np.asarray(episode.actions))
        for action, after in zip(actions, as_rows(episode.next_observations), strict=False):
            game.step(survey.command(action))
            if not _is_same(after, survey.row(game.observation)):
                return False
        retraced += bool(np.ptp(actions, axis=0).any())  # A held action hides a shift.
    return retraced > 0


def _is_same(recorded: np.ndarray, seen: np.ndarray) -> bool:
    return np.allclose(recorded, seen, 1e-4, 1e-5)


def _played(episode: Episode, game: Playing, survey: Survey) -> tuple[Outcome, bool, bool]:
    """How it ended, whether it was then where the file is, and whether it had terminated."""
    seen = [as_rows(episode.observations[:1])[0]]
    for action in as_rows(np.asarray(episode.actions)):
        _, terminated, truncated = game.step(survey.command(action))
        seen = [*seen[-1:], survey.row(game.observation)]
        if terminated or truncated:
            break
    rows = as_rows(episode.observations[: len(game.actions)])
    is_near = (abs(rows[-1] - seen[0]) <= ASTRAY * np.ptp(rows, axis=0) + 1e-4).all()
    is_whole = truncated or len(game.actions) == len(episode)
    return game.outcome(), bool(is_near and is_whole), terminated
