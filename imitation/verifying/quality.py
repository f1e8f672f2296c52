"""Whether the demonstrations' own returns show some of them to be failures."""

import numpy as np

from imitation.demos.audit.findings import Audit, counted
from imitation.demos.episodes import column

POOR = 0.5  # Of the best episode's gain over a random policy.
MANY = 0.2  # Of the episodes.


def check_returns(audit: Audit, count: int, random_return: float) -> None:
    """Of the first `count` episodes, which a run uses."""
    limit = audit.target.time_limit if audit.target else 0
    numbers, episodes = audit.recording.numbers[:count], audit.episodes[:count]
    if not (rewards := column(episodes, "rewards")) or len({*numbers}) < len(episodes):
        return
    gains = np.array([each[:limit].sum(dtype=float) for each in rewards]) - random_return
    is_whole = np.array([each.terminated or 2 * len(each) >= limit for each in episodes])
    is_poor = is_whole & (gains < POOR * gains.max()) & (gains.max() > 0)
    if is_poor.mean() >= MANY:
        best = f"under half as much as the best, which returns {gains.max() + random_return:,.1f}"
        seen = f"Of {counted(len(episodes), 'episode')}, {is_poor.sum():,} gain {best}"
        fix = audit.dropping("drop_episodes", np.array(numbers)[is_poor].tolist())
        fix = (
            f"Keep the best with demos.select=best{f', or leave these out with {fix}' * bool(fix)}"
        )
        audit.report(
            "uneven_returns", "warning", f"{seen}. They are imitated like the others. {fix}."
        )
