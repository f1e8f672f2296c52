"""Which reading of a file lets the env predict the file's own next states."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, permutations
from typing import Any

import numpy as np

from imitation.data.nested import as_rows
from imitation.demos.audit.statistics import rows_at
from imitation.demos.edits import rearranged
from imitation.demos.episodes import Episode
from imitation.demos.keys import DemoKeys
from imitation.verifying.predictors import Predictor
from imitation.verifying.survey import AGREEING, Steps, Survey

JUDGED, LEAST_JUDGED = 100, 20  # Steps of the file.
MOST_SAMPLED = 2000  # Steps of an episode, among which they are chosen.
SCREENED, FINALISTS = 24, 8  # Steps that each reading is tried on, and readings that get all.
SHIFTS = (1, -1, 2, -2)
UNITS = (180 / math.pi, 100, 1000, 10, 2, 2 * math.pi)
FACTORS = (*UNITS, *(1 / each for each in UNITS))
FINER = (1.5, 1.2, 1.2, 1.07, 1.07, 1.02, 1.02)
AS_GOOD = 1e-3  # A misfit within which two readings are as good as each other.
REPRODUCED = 0.1  # A misfit.
MISSED = 0.25  # Only where some column is missed by this much are the columns in doubt.
GAIN = 0.85  # A change is taken if it leaves at most this share of the misfit.
OTHER_PACE = 20  # Times as much or as little as in random play, an expert may move a column.
MOST_CHANGES, MOST_SUSPECTS, MOST_ACTIONS = 8, 6, 20


@dataclass(frozen=True)
class Reading:
    """What to change in the episodes as they were read."""

    columns: tuple[int, ...]
    """Which of the env's columns each of the file's is."""
    factors: tuple[float, ...]
    """For each of the file's columns, to bring it to the env's unit."""
    shift: int = 0
    action_range: tuple[float, float] | None = None
    """In which the file's actions lie, if not within the env's bounds."""
    action_order: tuple[int, ...] = ()
    flipped: tuple[int, ...] = ()
    """As `demos.action_order` and `demos.flip_actions`."""

    @classmethod
    def of(cls, keys: DemoKeys, size: int) -> "Reading":
        scales = dict(keys.scale_columns)
        factors = tuple(scales.get(column, 1.0) for column in range(size))
        wiring = tuple(keys.action_order), tuple(keys.flip_actions)
        columns = tuple(keys.columns or range(size))
        return cls(columns, factors, keys.shift_actions, keys.action_range, *wiring)

    def as_keys(self) -> dict[str, Any]:
        span = self.action_range and [*map(_short, self.action_range)]
        factors = enumerate(map(_short, self.factors))
        return {
            "columns": [*self.columns],
            "scale_columns": [[column, factor] for column, factor in factors if factor != 1],
            "shift_actions": self.shift,
            "rescale_actions": span == [-1, 1] or span or False,
            "action_order": [*self.action_order],
            "flip_actions": [*self.flipped],
        }

    def states(self, rows: np.ndarray) -> np.ndarray:
        return (rows * self.factors)[:, np.argsort(self.columns)]


class Trial:
    """Tries readings on a sample of the file's steps."""

    def __init__(self, episodes: Sequence[Episode], predictor: Predictor, survey: Survey) -> None:
        self.predictor, self.survey, self.codec = predictor, survey, survey.spaces.actions
        self.firsts = as_rows(np.concatenate([e.observations[:1] for e in episodes[:JUDGED]]))
        self.sample, self.shifted = _sample(episodes, survey)
        self.given = Reading.of(DemoKeys(), len(predictor.usable))
        self.can_judge = len(self.sample.before) >= LEAST_JUDGED and predictor.usable.any()
        self.misses = cache(lambda reading: predictor.misses(self.steps(reading)))

    def steps(self, reading: Reading) -> Steps:
        before, after = reading.states(self.sample.before), reading.states(self.sample.after)
        actions = self.shifted.get(reading.shift)
        if actions is not None and reading.action_range:
            low, high = reading.action_range
            shares = (actions - low) / (high - low)
            actions = self.codec.low + shares * (self.codec.high - self.codec.low)
        if actions is not None:
            actions = rearranged(actions, reading.action_order, reading.flipped)
        return Steps(before, actions, after)

    def misfit(self, reading: Reading) -> float:
        return float(self.misses(reading).sum() / self.predictor.usable.sum())

    def best(self, start: Reading) -> Reading:
        """One change at a time, for as long as one helps."""
        for _ in range(MOST_CHANGES):
            if self.misfit(start) < AS_GOOD:
                break
            better = self._best_of(self._other_actions(start), start)
            if self.misfit(better) > AS_GOOD:
                better = min(better, self._best_of(self._rewired(start), start), key=self.misfit)
            if self.misfit(better) > self.misfit(start) / 4:
                others = filter(self._is_plausible, self._other_states(start))
                better = min(better, self._best_of(others, start), key=self.misfit)
            if self.misfit(better) > GAIN * self.misfit(start):
                break
            start = better
        return replace(start, factors=tuple(map(_usual, start.factors)))

    def _best_of(self, readings: Iterable[Reading], start: Reading) -> Reading:
        """A few steps are enough to rule out most."""

        def roughly(reading: Reading) -> float:
            return self.predictor.misses(self.steps(reading).some(slice(SCREENED))).sum()

        rough = {reading: roughly(reading) for reading in dict.fromkeys([start, *readings])}
        listed = [reading for reading in rough if rough[reading] < GAIN * rough[start]] or [start]
        finalists = sorted(listed, key=rough.__getitem__)[:FINALISTS]
        least = min(map(self.misfit, finalists))
        # Of those that are about as good, the more usual is listed first.
        best = min((r for r in finalists if GAIN * self.misfit(r) <= least), key=listed.index)
        return self._refined(best, start) if self.predictor.is_simulator else best

    def _is_plausible(self, reading: Reading) -> bool:
        """A fit prefers any reading that shrinks what it errs on, so the sizes must agree too."""
        if self.predictor.is_simulator:
            return True
        both, own = (reading, self.given), self.survey.longer_play.steps.before
        starts = [self.survey.like_starts(each.states(self.firsts)).mean() for each in both]
        sizes = [
            abs(rows).mean(axis=0) + 1e-9 for rows in (own, *(self.steps(r).before for r in both))
        ]
        new, old = (abs(np.log(each / sizes[0])) for each in sizes[1:])
        scaled = np.not_equal(np.abs(reading.factors), 1)[np.argsort(reading.columns)]
        return bool(starts[0] >= starts[1] and (new < old - 1)[scaled].all())

    def _other_actions(self, reading: Reading) -> Iterator[Reading]:
        if (actions := self.sample.actions) is None:
            return
        yield from (replace(reading, shift=shift) for shift in (0, *SHIFTS))
        low, high = float(self.codec.low.min()), float(self.codec.high.max())
        if not self.codec.whole.any() and math.isfinite(high - low):
            ranges = [(-1.0, 1.0), (0.0, 1.0), *((low * by, high * by) for by in FACTORS)]
            if self.predictor.is_simulator:
                most = float(f"{abs(actions).max():.3g}") or 1.0
                ranges += [(high, low), (-most, most)]
            else:  # A poor fit would prefer actions that are shrunk to nothing.
                ranges = [r for r in ranges if 0.4 < np.ptp(actions) / (r[1] - r[0]) < 1.01]
            yield replace(reading, action_range=None)
            yield from (replace(reading, action_range=r) for r in ranges if r != (low, high))

    def _rewired(self, reading: Reading) -> Iterator[Reading]:
        """With a joint's sign flipped, or joints or discrete values in another order."""
        if self.sample.actions is None or not self.predictor.is_simulator:
            return
        size = self.sample.actions.shape[1]
        if not self.codec.whole.any():
            for at in range(size) if size > 1 else ():
                yield replace(reading, flipped=tuple(sorted({*reading.flipped} ^ {at})))
        elif size == 1 and self.codec.low[0] == 0:
            size = int(self.codec.high[0]) + 1
        if 1 < size <= MOST_ACTIONS:
            plain = tuple(range(size))
            for order in map(tuple, _orders(reading.action_order or plain, [*plain])):
                yield replace(reading, action_order=() if order == plain else order)

    def _other_states(self, reading: Reading) -> Iterator[Reading]:
        if self.misses(reading).max() < MISSED:
            return
        # How much more each of the file's columns would have to move, to move as the env's does.
        moves = abs(self.sample.after - self.sample.before).mean(axis=0) * np.abs(reading.factors)
        motion = self.predictor.motion
        with np.errstate(all="ignore"):
            lacks = np.nan_to_num(np.log(motion[[*reading.columns]] / moves), posinf=0, neginf=0)
        missed = np.argsort(-self.misses(reading)[[*reading.columns]])[:MOST_SUSPECTS]
        suspects = sorted({*missed.tolist(), *np.argsort(-abs(lacks))[:MOST_SUSPECTS].tolist()})
        for factor in (-1, *FACTORS):
            is_near = abs(lacks - math.log(abs(factor))) < math.log(OTHER_PACE)
            together = np.flatnonzero(is_near & (abs(lacks - math.log(abs(factor))) < abs(lacks)))
            alone = [np.array([each]) for each in suspects if is_near[each]]
            for group in [*alone, together, np.flatnonzero(is_near | (is_near.mean() > 0.5))]:
                scaled = np.where(np.isin(range(len(lacks)), group), factor, 1) * reading.factors
                yield replace(reading, factors=tuple(scaled.tolist()))
        by_motion = np.argsort(motion)[np.argsort(np.argsort(moves))]
        for order in (*_orders(reading.columns, suspects), by_motion.tolist()):
            yield replace(reading, columns=tuple(order))

    def _refined(self, reading: Reading, start: Reading) -> Reading:
        """A new factor need not be that of a usual unit."""
        is_new = np.not_equal(reading.factors, start.factors)
        is_new_range = reading.action_range and reading.action_range != start.action_range
        best = reading
        for step in FINER if (is_new.any() or is_new_range) else ():
            nearby = [best]
            for by in (step, 1 / step):
                factors = tuple((np.where(is_new, by, 1) * best.factors).tolist())
                low, high = best.action_range or (0, 0)
                span = (low * by, high * by) if is_new_range else best.action_range
                nearby.append(replace(best, factors=factors, action_range=span))
            best = min(nearby, key=self.misfit)
        return best if self.misfit(best) < self.misfit(reading) / 2 - AS_GOOD else reading


def _short(number: float) -> float:
    return round(number) if number == round(number) else float(f"{number:.6g}")


def _usual(factor: float) -> float:
    return next((each for each in FACTORS if math.isclose(factor, each, rel_tol=0.025)), factor)


def _orders(columns: tuple[int, ...], suspects: list[int]) -> Iterator[Sequence[int]]:
    """All, if they are few. Else two blocks that changed places, or two columns that did."""
    if len(columns) <= 4:
        yield from permutations(columns)
        return
    yield columns[::-1]
    yield from (columns[cut:] + columns[:cut] for cut in range(1, min(len(columns), 32)))
    for first, second in combinations(suspects, 2):
        order = list(columns)
        order[first], order[second] = order[second], order[first]
        yield order


def _sample(episodes: Sequence[Episode], survey: Survey) -> tuple[Steps, dict[int, np.ndarray]]:
    """And its actions under each shift.

    The steps that tell the most are those at which the action changes, and no sensor is clipped.
    What may be an unmarked reset is left out, and the steps beside it come last.
    """
    reach, places, merits = max(SHIFTS), list[tuple[Episode, int]](), list[int]()
    for episode in episodes[:: 1 + len(episodes) // JUDGED]:
        steps = np.arange(reach, min(episode.num_transitions, len(episode) - reach))[:MOST_SAMPLED]
        sizes = abs(as_rows(episode.observations[: MOST_SAMPLED + reach]))
        is_most = sizes == sizes.max(axis=0)
        is_clipped = is_most[:, (is_most.sum(axis=0) > 2) & (is_most.mean(axis=0) < 0.9)]
        merit = 1 - is_clipped[steps].any(axis=1)
        if episode.actions is not None:
            rows = as_rows(episode.actions)
            merit += 2 * (rows[steps - 1] != rows[steps + 1]).any(axis=1)
        starts = survey.like_starts(as_rows(episode.observations[: MOST_SAMPLED + 3 * reach]))
        alike = starts.mean(axis=1)
        resets = np.flatnonzero((alike[1:] >= AGREEING) & (alike[:-1] < AGREEING))
        merit -= 4 * np.isin(steps, resets[:, None] + np.arange(-reach, reach + 1))
        is_own = ~np.isin(steps, resets)
        places += [(episode, step) for step in steps[is_own]]
        merits += merit[is_own].tolist()
    order = np.argsort(np.random.default_rng(0).random(len(places)) - merits)
    chosen, has_actions = [places[at] for at in order[:JUDGED]], episodes[0].actions is not None
    shifted = {shift: rows_at(chosen, "actions", shift) for shift in (0, *SHIFTS) if has_actions}
    before, after = rows_at(chosen, "observations"), rows_at(chosen, "next_observations")
    return Steps(before, shifted.get(0), after), shifted
