"""Keeps the policy that came closest to the demonstrations, and knows when to stop."""

from collections.abc import Iterator
from copy import deepcopy
from statistics import fmean

from imitation.data.state import Stateful
from imitation.nets.policy import Policy
from imitation.training.trials import Trials

LEAST_INTERVAL, INTERVAL_SHARE = 2000, 0.06  # Between trials: steps, and a share of those so far.
REST = 3  # A whole trial is followed by this many times its steps, unless one could end the run.
LEAST_TRAINING = 15_000  # Steps. Sooner, a policy that passes a trial often still falls.
ENOUGH = 0.95  # Of the expert's own closeness.
GAIN = 0.01  # Of that closeness too. Less does not renew the patience.
HEAD_START = 0.02  # Of it too, for the clone. Closeness may be blind to what practice has spoiled.
PATIENCE = 300_000  # Steps for each unit that the best policy lacks.
PATIENCE_SHARE = 0.75  # Of the steps until the last gain, since what was slow to come stays slow.


class Keeper(Stateful):
    """A challenger plays on only while it is ahead, since a rare fall hides in few episodes."""

    state = ("policy", "step", "record", "next_trial", "tried_at", "rested_at", "gained_at", "mark")

    def __init__(self, policy: Policy, trials: Trials, is_able: bool, has_goal: bool) -> None:
        """A policy that `is_able` before any practice is the first candidate.

        With a goal, a failure is often a near miss, so real gains are small and most trials whole.
        """
        self.policy, self.trials, self.has_goal = deepcopy(policy), trials, has_goal
        self.step: int | None = None
        self.record: list[float] = []
        """The kept policy's closeness in each episode of its trial."""
        self.next_trial = 0 if is_able else LEAST_TRAINING
        self.tried_at, self.rested_at, self.gained_at, self.mark = 0, 0, 0, 0.0

    @property
    def share(self) -> float:
        """The kept policy's closeness, as a share of what the expert's would be."""
        return fmean(self.record or [0]) / self.trials.closeness.of_expert

    @property
    def is_content(self) -> bool:
        return self._expects_no_gain and len(self.record) > self.trials.episodes

    @property
    def wants_confirmation(self) -> bool:
        return self._expects_no_gain and not self.is_content

    @property
    def _expects_no_gain(self) -> bool:
        """The nearer the kept policy is to the expert, the less it waits for a better one."""
        if self.tried_at < LEAST_TRAINING:
            return False
        patience = max(PATIENCE * (ENOUGH - self.share), PATIENCE_SHARE * self.gained_at)
        waited = self.tried_at - self.gained_at
        return self.share >= ENOUGH or waited >= patience

    def challenge(self, policy: Policy, now: int) -> int:
        """Returns the env steps that it took."""
        enough = ENOUGH * self.trials.closeness.of_expert
        values: list[float] = []
        steps = 0
        for count in self._stages():
            for value, length in self.trials.play(policy, len(values), count):
                values, steps = [*values, value], steps + length
            is_resting = now < self.rested_at and count < self.trials.episodes
            if not self._is_ahead(values) or (is_resting and fmean(values) < enough - GAIN):
                break
        else:
            self._keep(policy, now, values)
            self.rested_at = now + (1 + REST) * steps
        interval = max(LEAST_INTERVAL, int(INTERVAL_SHARE * now), LEAST_TRAINING - now)
        if self.has_goal:
            interval = max(interval, REST * steps)
        self.tried_at, self.next_trial = now, now + steps + interval
        return steps

    def confirm(self) -> int:
        """The best of many was also lucky, so the leader plays again, from new starts."""
        steps = 0
        for count in self._stages():
            stop = self.trials.episodes + count
            for value, length in self.trials.play(self.policy, len(self.record), stop):
                self.record, steps = [*self.record, value], steps + length
            if not self._expects_no_gain:
                break
        self.mark = min(self.mark, self.share)
        self.next_trial += steps
        return steps

    def conclude(self, policy: Policy, now: int, steps: int) -> int:
        """The last policy's trial, which takes exactly the steps that the budget has left."""
        values = self.trials.play_for(policy, steps)
        if values and self._is_ahead(values):
            self._keep(policy, now, values)
        return steps

    def _is_ahead(self, values: list[float]) -> bool:
        """Of the leader on the same starts, unless it was lucky on those."""
        if not self.record:
            return True
        leader = min(fmean(self.record[: len(values)]), fmean(self.record))
        is_favoured = self.step == 0 and not self.has_goal
        head_start = HEAD_START * self.trials.closeness.of_expert * is_favoured
        return fmean(values) > leader + head_start

    def _stages(self) -> Iterator[int]:
        episodes = self.trials.episodes
        yield from sorted({-(-episodes // 5), -(-2 * episodes // 5), episodes})

    def _keep(self, policy: Policy, now: int, values: list[float]) -> None:
        self.policy.load_state_dict(policy.state_dict())
        self.step, self.record = now, values
        if self.share > self.mark + GAIN:
            self.gained_at, self.mark = now, self.share
