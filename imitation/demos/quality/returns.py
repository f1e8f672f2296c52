"""Whether a file's own rewards clearly divide its episodes into good and poor ones."""

from collections.abc import Callable, Sequence

import numpy as np

from imitation.demos.episodes import Episode, column, returns_of

GOOD = 0.75  # Of the way from the worst return to the best ones.
POOR = 2 / 3  # Of the good episodes' gain over doing nothing.
MANY = 0.2  # Of the episodes. A few mishaps do not make an expert's file a mixture.
STRAYS = 0.05  # Of either group, which may lie in the gap.
LEAST_LEAD = 0.25  # Of the larger of the two groups' mean returns.
# In standard deviations. One or two good episodes are more easily luck, and need a wider gap.
GAP, GAPS, GAP_IF_ALL_FELL, GAP_IF_ENDINGS_DIFFER = 2.0, {1: 12.0, 2: 3.0}, 20.0, 1.5
ABOVE_CHANCE = 3.0
RandomReturns = Callable[[], np.ndarray | None]
"""Of random play in the env. It takes time, so it is asked only when the answer matters."""


def clearly_good(
    episodes: Sequence[Episode], random_returns: RandomReturns, endings_are_known: bool
) -> np.ndarray | None:
    """None where the episodes are of one quality, as far as their rewards show."""
    if (returns := returns_of(episodes)) is None or not np.ptp(returns) > 0:
        return None
    if (rewarded := _ever_rewarded(episodes)) is not None:
        return rewarded if rewarded.any() and (~rewarded).mean() >= MANY else None
    gains = returns - returns.min()
    is_good = gains >= GOOD * np.median(gains[gains >= GOOD * gains.max()])
    if (~is_good).mean() < MANY:
        return None
    is_good = _without_late_falls(episodes, is_good)
    is_excused = ~is_good & _excused(episodes, is_good, endings_are_known)
    if (is_poor := ~is_good & ~is_excused).mean() < MANY:
        return None
    good, poor = returns[is_good], returns[is_poor]
    endings_differ = _endings_differ(episodes, is_good, is_poor)
    gap = GAPS.get(len(good), GAP)
    if _only_fell_later(episodes, is_good, is_poor):
        gap = GAP_IF_ALL_FELL
    if not _stand_apart(good, poor, gap, endings_differ):
        return None
    if (chance := random_returns()) is not None:
        floor, matters = (
            chance.mean(),
            np.median(good) > chance.mean() + ABOVE_CHANCE * chance.std(),
        )
    else:  # Costs have no natural zero, and an expert's vary severalfold with its start.
        floor, matters = min(0, returns.min()), returns.max() > 0 or endings_differ
    is_far = np.median(poor) - floor <= POOR * (np.median(good) - floor)
    return ~is_poor if matters and is_far else None


def as_good_as(
    episodes: Sequence[Episode], is_known: np.ndarray, random_returns: RandomReturns
) -> np.ndarray | None:
    """Those that gain about as much as the ones known to be good. None if rewards cannot tell."""
    if (returns := returns_of(episodes)) is None or not returns.any():
        return None
    if (rewarded := _ever_rewarded(episodes)) is not None:
        return rewarded if rewarded[is_known].all() else None
    chance = random_returns()
    gains = returns - (0 if chance is None else chance.mean())
    level = np.median(gains[is_known])
    lengths, is_as_good = np.array([*map(len, episodes)]), gains >= GOOD * level
    # A success that is stopped at its goal returns less than a failure that lingers near it.
    only_lasts = is_as_good & (GOOD * lengths > lengths[is_known].max())
    return is_as_good if level > 0 and not only_lasts.any() else None


def _ever_rewarded(episodes: Sequence[Episode]) -> np.ndarray | None:
    """Where rewards are a flag of success, how long it stays up says nothing. Else None."""
    rewards = column(episodes, "rewards")
    steps = np.concatenate(rewards)
    low, high = steps.min(), steps.max()
    is_flag = low < high and ((steps == low) | (steps == high)).all()
    if not is_flag or np.mean([each[0] == high for each in rewards]) > 0.5:
        return None
    return np.array([each.max() == high for each in rewards])


def _without_late_falls(episodes: Sequence[Episode], is_good: np.ndarray) -> np.ndarray:
    """Where the others fall and some good ones last, a fall is poor however late it comes."""
    fell = np.array([each.terminated for each in episodes])
    lasting = is_good & ~fell
    return lasting if lasting.any() and fell[~is_good].mean() >= GOOD else is_good


def _excused(
    episodes: Sequence[Episode], is_good: np.ndarray, endings_are_known: bool
) -> np.ndarray:
    """Those that return less only since they reached the goal sooner, or were stopped sooner."""
    rewards = column(episodes, "rewards")
    highest = max(each.max() for each in rewards)
    best = [each for each, is_one in zip(rewards, is_good, strict=True) if is_one]
    usual = sorted(best, key=len)[len(best) // 2].cumsum(dtype=float)

    def is_excused(episode: Episode, own: np.ndarray) -> bool:
        if len(own) >= len(usual):
            return False
        if own[0] < own[-1] == highest:
            return True
        so_far, was_stopped = usual[len(own) - 1], endings_are_known and not episode.terminated
        return was_stopped and own.sum() >= so_far - (1 - GOOD) * abs(so_far)

    return np.array([*map(is_excused, episodes, rewards)])


def _endings_differ(episodes: Sequence[Episode], is_good: np.ndarray, is_poor: np.ndarray) -> bool:
    """The good last where the others fall, or arrive where the others run out of time."""
    ended, lengths = np.array([(each.terminated, len(each)) for each in episodes]).T
    is_short = lengths < lengths.max()
    outlast = is_good.sum() > 1 and not is_short[is_good].any() and is_short[is_poor].mean() >= GOOD
    return bool(outlast or abs(ended[is_good].mean() - ended[is_poor].mean()) >= GOOD)


def _only_fell_later(episodes: Sequence[Episode], is_good: np.ndarray, is_poor: np.ndarray) -> bool:
    """The times at which one policy falls have a long tail."""
    ended, lengths = np.array([(each.terminated, len(each)) for each in episodes]).T
    return bool(ended.all() and lengths[is_good].min() > lengths[is_poor].max())


def _stand_apart(good: np.ndarray, poor: np.ndarray, gap: float, endings_differ: bool) -> bool:
    """A few poor episodes do not show their spread, which may be half of their return."""
    spread = np.hypot(poor.std(), abs(poor).mean() / (2 * len(poor)))
    lead = good.mean() - poor.mean()
    if lead < LEAST_LEAD * max(abs(good.mean()), abs(poor.mean())):
        return False
    if endings_differ and lead >= GAP_IF_ENDINGS_DIFFER * spread:
        return True
    worst = np.quantile(good, STRAYS, method="lower")
    return bool(worst - np.quantile(poor, 1 - STRAYS, method="higher") >= gap * spread)
