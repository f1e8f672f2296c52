"""Applies `demos.select`: which episodes are imitated, and which are avoided."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from imitation.demos.audit.findings import Audit, counted
from imitation.demos.episodes import returns_of
from imitation.demos.quality.labels import folded, good_and_poor, grades_of, spelt
from imitation.demos.quality.likeness import like_the_good
from imitation.demos.quality.returns import RandomReturns, as_good_as, clearly_good
from imitation.demos.readers.source import shown
from imitation.errors import ImitationError

BEST_SHARE = 0.1  # Of the episodes, where their returns have no clear gap.
MOST_LISTED = 12


@dataclass(frozen=True)
class Choice:
    """Each array has an entry for every episode of the file."""

    weights: np.ndarray
    """0 for one that is not imitated."""
    is_avoided: np.ndarray


def choose(audit: Audit, random_returns: RandomReturns) -> Choice | None:
    """Reports what it chose. None where all episodes are imitated alike."""
    episodes, select = audit.episodes, audit.keys.select
    weights = np.array([each.weight for each in episodes])
    is_avoided = np.zeros(len(episodes), bool)
    if select == "auto":
        is_chosen, is_avoided, why = _by_what_the_file_shows(audit, random_returns)
    else:
        is_chosen, why = _as_asked(audit, random_returns), "as demos.select asks"
    grades = grades_of(episodes)
    if (known := grades[is_chosen & np.isfinite(grades)]).size and known.min() > 0:
        weights = weights * np.where(np.isfinite(grades), grades / known.max(), 1)
    if not (weights := np.where(is_chosen, weights, 0.0)).any():
        raise ImitationError(
            "Every episode that is to be imitated has the weight 0. Raise one, or ignore the "
            "weights with demos.fields.quality=[]."
        )
    if not is_chosen.all():
        _report_division(audit, is_chosen, is_avoided, why)
    if np.ptp(own := weights[is_chosen]):
        seen = f"Steps are drawn by their episodes' weights, from {own.min():g} to {own.max():g}"
        audit.report("weighted", "info", f"{seen}. To ignore them, use demos.fields.quality=[].")
    return Choice(weights, is_avoided) if np.ptp(weights) else None


def numbers_of(audit: Audit) -> np.ndarray:
    """Each episode's number in the file, or its place where a repair has cut them anew."""
    numbers, count = audit.recording.numbers, len(audit.episodes)
    return np.array(numbers if len(numbers) == len({*numbers}) == count else range(count))


def _by_what_the_file_shows(
    audit: Audit, random_returns: RandomReturns
) -> tuple[np.ndarray, np.ndarray, str]:
    """Those to imitate, those to avoid, and the reason. Labels come before rewards."""
    episodes = audit.episodes
    is_good, is_poor = good_and_poor(grades_of(episodes))
    is_poor &= not is_poor.all()
    is_open, why = ~is_good & ~is_poor, "by their labels"
    # Another task's episodes are unlike the good ones, and return otherwise, without being worse.
    if not is_open.any() or len(audit.recording.columns.get("tasks", ())) > 1:
        return ~is_poor, is_poor, why
    if not is_good.any():
        rest = [*compress(episodes, is_open)]
        if (found := clearly_good(rest, random_returns, bool(audit.recording.flags))) is not None:
            why = f"by their {'labels and ' * bool(is_poor.any())}returns"
            is_poor[is_open] = ~found
        return ~is_poor, is_poor, why
    how = "return as much"
    if (found := as_good_as(episodes, is_good, random_returns)) is None:
        found, how = like_the_good(episodes, is_good, is_open), "are like them"
    found &= is_open
    others = f"{found.sum():,} of {is_open.sum():,} others that {how}"
    why = f"the {is_good.sum():,} labelled good and {others}"
    return is_good | found, is_poor, why


def _as_asked(audit: Audit, random_returns: RandomReturns) -> np.ndarray:
    episodes, select = audit.episodes, audit.keys.select
    if select == "all":
        return np.ones(len(episodes), bool)
    if not isinstance(select, str | int | float):
        numbers = numbers_of(audit)
        if (missing := sorted({*select} - {*numbers.tolist()})) or not select:
            raise ImitationError(
                f"demos.select names {missing[0] if missing else 'no episode'}. List some of the "
                f"episodes {numbers[0]} to {numbers[-1]}, and none of demos.drop_episodes."
            )
        return np.isin(numbers, select)
    if select == "best":
        return _best(audit, random_returns)
    name = spelt(select if isinstance(select, str) else float(select))
    grades = grades_of(episodes)
    for is_chosen in (
        np.array([name in each.masks for each in episodes]),
        np.array([folded(each.quality) == folded(name) for each in episodes]),
        good_and_poor(grades)[0] & (f"quality: {name}" in audit.recording.notes),  # The key's name.
        grades == {"success": 1, "failure": 0}.get(name, np.nan),
    ):
        if name and is_chosen.any():
            return is_chosen
    known = dict.fromkeys(n for each in episodes for n in (*each.masks, spelt(each.quality)) if n)
    has = f"The file has {shown(', '.join(known), 200)}" if known else "The file has none"
    raise ImitationError(
        f"demos.select={shown(name)} is no episode's label or mask. {has}. Otherwise choose auto, "
        "all, best, or a list such as [0,3]."
    )


def _best(audit: Audit, random_returns: RandomReturns) -> np.ndarray:
    episodes, grades = audit.episodes, grades_of(audit.episodes)
    is_top = grades == grades[np.isfinite(grades)].max(initial=-np.inf)
    if (is_top & good_and_poor(grades)[0]).any() and not is_top.all():
        return is_top
    if (returns := returns_of(episodes)) is None:
        raise ImitationError(
            "demos.select=best needs rewards, or labels that tell episodes apart. Name them with "
            "demos.fields.rewards=KEY or demos.fields.quality=KEY, or list the episodes."
        )
    found = clearly_good(episodes, random_returns, bool(audit.recording.flags))
    least = np.sort(returns)[-int(np.ceil(BEST_SHARE * len(returns)))]
    return returns >= least if found is None else found


def _report_division(audit: Audit, is_chosen: np.ndarray, is_avoided: np.ndarray, why: str) -> None:
    numbers = numbers_of(audit)[is_chosen].tolist()
    listed = ", ".join([*map(str, numbers[:MOST_LISTED]), *["..."] * (len(numbers) > MOST_LISTED)])
    share = f"{len(numbers):,} of {counted(len(is_chosen), 'episode')}"
    told = f"A run imitates {share}, {why}: {listed}."
    if (returns := returns_of(audit.episodes)) is not None:
        means = returns[is_chosen].mean(), returns[~is_chosen].mean()
        told += " Their mean return is {:,.1f}, and the others' {:,.1f}.".format(*means)
    if (audit.keys.episodes or len(numbers)) < len(numbers):
        told += f" demos.episodes takes the first {audit.keys.episodes:,} of them."
    if is_avoided.any() and audit.keys.avoid and audit.episodes[0].actions is not None:
        told += f" If it has GAIL's reward, it avoids {counted(is_avoided.sum(), 'poor one')}."
    if audit.keys.select == "auto":
        told += " To imitate all, use demos.select=all."
    audit.report("mixed_quality" if audit.keys.select == "auto" else "selected", "info", told)
