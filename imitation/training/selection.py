"""The best checkpoint by closeness to the demonstrations or by success, and early stopping."""

from copy import deepcopy
from statistics import fmean

from imitation.data.state import Stateful
from imitation.nets.policy import Policy
from imitation.training.schedule import SelectionKeys
from imitation.training.validation import Validation


class Selection(Stateful):
    state = ("policy", "step", "record", "next_trial", "tried_at", "rested_at", "gained_at", "mark")

    def __init__(self, policy: Policy, validation: Validation, keys: SelectionKeys) -> None:
        self.policy, self.validation, self.keys = deepcopy(policy), validation, keys
        self.expert = validation.judge.of_expert
        self.most_steps = keys.episodes * keys.episode_steps
        # A rare fall hides in few episodes, so a policy plays on for as long as it is ahead.
        self.stages = sorted({-(-fifths * keys.episodes // 5) for fifths in (1, 2, 5)})
        self.step: int | None = None
        self.record: list[float] = []  # The best policy's closeness in each of its episodes.
        self.next_trial = keys.least_steps
        self.tried_at, self.rested_at, self.gained_at, self.mark = 0, 0, 0, 0.0

    @property
    def share(self) -> float:
        """The best policy's closeness, as a share of the expert's."""
        return fmean(self.record or [0]) / self.expert

    @property
    def expects_no_gain(self) -> bool:
        """The nearer the best policy is to the expert, the less it waits for a better one."""
        keys, waited = self.keys, self.tried_at - self.gained_at
        if not keys.stop or self.tried_at < keys.least_steps:
            return False
        patience = max(
            keys.patience * (keys.enough - self.share), keys.patience_share * self.gained_at
        )
        return self.share >= keys.enough or waited >= patience

    @property
    def stops(self) -> bool:
        return self.expects_no_gain and len(self.record) > self.keys.episodes

    def before_round(self, policy: Policy, now: int, left: int, end: int) -> int:
        """Validates, if that is due, and returns the env steps that it took."""
        if left <= 0:  # The budget's end was reserved for the last policy.
            values = self.validation.play_for(policy, end - now)
            if values and self._is_ahead(values):
                self._keep(policy, now, values)
            return end - now
        if self.step is not None and left <= self.most_steps:
            return 0
        if self.expects_no_gain:
            return self.confirm()
        return self.validate(policy, now) if now >= self.next_trial else 0

    def validate(self, policy: Policy, now: int) -> int:
        keys, values, steps = self.keys, list[float](), 0
        for count in self.stages:
            for value, length in self.validation.play(policy, len(values), count):
                values, steps = [*values, value], steps + length
            # Soon after a whole validation, only a policy that could end the run gets another.
            is_resting = now < self.rested_at and count < keys.episodes
            falls_short = fmean(values) < keys.enough * self.expert - keys.gain
            if not self._is_ahead(values) or (is_resting and falls_short):
                break
        else:
            self._keep(policy, now, values)
            self.rested_at = now + int((1 + keys.rest) * steps)
        waits = keys.interval, keys.interval_share * now, keys.rest_after_loss * steps
        self.tried_at, self.next_trial = now, now + steps + int(max(*waits, keys.least_steps - now))
        return steps

    def confirm(self) -> int:
        """The best of many was also lucky, so before the run stops it plays from new starts."""
        steps = 0
        for count in self.stages:
            stop = self.keys.episodes + count
            for value, length in self.validation.play(self.policy, len(self.record), stop):
                self.record, steps = [*self.record, value], steps + length
            if not self.expects_no_gain:
                break
        self.mark, self.next_trial = min(self.mark, self.share), self.next_trial + steps
        return steps

    def _is_ahead(self, values: list[float]) -> bool:
        """Of the best on the same starts, unless that was lucky on those."""
        if not self.record:
            return True
        best = min(fmean(self.record[: len(values)]), fmean(self.record))
        # Closeness may be blind to what fine-tuning has spoiled, so the clone has a margin.
        return fmean(values) > best + self.keys.margin * self.expert * (self.step == 0)

    def _keep(self, policy: Policy, now: int, values: list[float]) -> None:
        self.policy.load_state_dict(policy.state_dict())
        self.step, self.record = now, values
        if self.share > self.mark + self.keys.gain:
            self.gained_at, self.mark = now, self.share
