"""What labels say of their episodes' worth."""

from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from imitation.demos.episodes import Episode, Label

WORDS = {
    1.0: "good success successful succeeded expert optimal better best great excellent pass passed",
    0.6: "okay ok fair average",
    0.5: "medium suboptimal",
    0.0: "bad poor failure fail failed unsuccessful random worse worst fall fell crash crashed",
}
GRADES = {word: grade for grade, words in WORDS.items() for word in words.split()}
POOR = 0.5  # Of the best grade.


def grade(label: Label | None) -> float:
    """NaN for no label, and for a word that does not judge."""
    if isinstance(label, str):
        return GRADES.get(folded(label), np.nan)
    return np.nan if label is None else label


def grades_of(episodes: Sequence[Episode]) -> np.ndarray:
    return np.array([grade(each.quality) for each in episodes], float)


def good_and_poor(grades: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An episode that has no grade is neither."""
    is_known = np.isfinite(grades)
    gains = grades - grades[is_known].min(initial=0)
    is_good = is_known & (gains > POOR * gains[is_known].max(initial=0))
    return is_good, is_known & ~is_good


def spelt(label: Label | None) -> str:
    return label if isinstance(label, str) else "" if label is None else f"{label:.6g}"


def folded(label: Label | None) -> str:
    """The same for each way to type it."""
    return normalize("NFKC", spelt(label)).casefold().rstrip(".!")
