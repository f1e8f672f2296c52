"""Keeps an env's steps at the pace of real time, and its pictures at the pace of a screen."""

from dataclasses import dataclass

FRAME = 1 / 30  # Seconds.
MOST_LAG = 0.15  # Seconds. Beyond that the env runs slower, since nobody could follow a rush.
SPEEDS = 1 / 32, 2.0  # What the page's keys reach.


@dataclass
class Clock:
    rate: float
    """Steps a second in real time."""
    speed: float
    step_due: float = 0.0
    frame_due: float = 0.0
    drawn_at: float = 0.0
    """When the last picture was finished."""
    lagged_at: float = float("-inf")

    def stepped(self, now: float) -> None:
        if self.step_due < now - MOST_LAG:
            self.step_due, self.lagged_at = now - MOST_LAG, now
        self.step_due += 1 / (self.rate * self.speed)

    def wants_frame(self, now: float) -> bool:
        """Where drawing is slow, the steps first catch up, unless they cannot."""
        if now < self.frame_due or self.step_due <= now < self.drawn_at + FRAME:
            return False
        self.frame_due = max(self.frame_due + FRAME, now)
        return True

    def lags(self, now: float) -> bool:
        return now < self.lagged_at + 1

    def change_speed(self, factor: float, now: float) -> None:
        before = self.speed
        self.speed = min(max(before * factor, min(SPEEDS[0], before)), max(SPEEDS[1], before))
        self.step_due = now + (self.step_due - now) * before / self.speed
