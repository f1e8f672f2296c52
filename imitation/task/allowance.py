"""What a run can afford, where its env is slow or it has only so many minutes."""

import math
from dataclasses import dataclass

from imitation.envs.making import SLOW_STEP

SLOW_MINUTES = 30  # For which a run in a slow env is planned, unless it is given others.
AROUND_A_STEP = 2e-4  # Seconds, for the policy and the bookkeeping.
RANDOM_SHARE, INTERIM_SHARE, FINAL_SHARE = 0.01, 0.02, 0.2  # Of the time, for those episodes.


@dataclass(frozen=True)
class Allowance:
    minutes: float | None = None
    step_seconds: float = 0.0
    """0 for an env whose speed does not matter."""
    episode_steps: int = 1
    processes: int = 1

    @property
    def is_slow(self) -> bool:
        return self.step_seconds >= SLOW_STEP

    @property
    def seconds(self) -> float:
        return 60 * (self.minutes or (SLOW_MINUTES if self.is_slow else math.inf))

    @property
    def steps(self) -> float:
        return self.seconds / self.seconds_of(1, 1) * self.processes

    def seconds_of(self, episodes: int, steps: int | None = None) -> float:
        turns = math.ceil(episodes / self.processes)
        return turns * (steps or self.episode_steps) * (self.step_seconds + AROUND_A_STEP)

    def random_episodes(self, wanted: int) -> int:
        return self._episodes(wanted, RANDOM_SHARE) if self.is_slow else wanted

    def interim_episodes(self, wanted: int) -> int:
        """All or none."""
        return wanted * (self.seconds_of(wanted) <= INTERIM_SHARE * self.seconds)

    def final_episodes(self, wanted: int) -> int:
        return self._episodes(wanted, FINAL_SHARE) if self.minutes else wanted

    def _episodes(self, wanted: int, share: float) -> int:
        turns = max(1, int(share * self.seconds / self.seconds_of(1)))
        return min(wanted, turns * self.processes)
