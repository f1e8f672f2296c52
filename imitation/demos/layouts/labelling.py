"""Gives each episode of a stretch its label, its weight and its flags of intervention."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from imitation.demos.episodes import Episode, Label, Recording
from imitation.demos.keys import JUDGEMENTS, DemoKeys, Role
from imitation.demos.layouts.stretch import Stretch
from imitation.demos.quality.labels import folded, grade
from imitation.demos.readers.cells import value_of
from imitation.demos.readers.source import Unreadable, shown

NO_LABEL = {"unlabelled", "unlabeled", "unknown", "unrated", "?", "-"}
DEMONSTRATED = -1  # Sirius's flag for the steps of an episode that a person made alone.


def labelled(
    episodes: list[Episode], stretch: Stretch, keys: DemoKeys, recording: Recording
) -> list[Episode]:
    """A key that does not fit is refused if the user named it, and else left out with a remark."""
    stops = np.cumsum([*map(len, episodes)])
    for role in [role for role in JUDGEMENTS if role in stretch.labels]:
        key, field = stretch.labels[role], "quality" if role == "weights" else role
        is_named = keys.fields.get(field) is not None
        try:
            if not (parts := stretch.by_episode(role, stops)):
                raise Unreadable("has neither one value a step, nor one an episode")
            changes = [_change(role, key, is_named, part) for part in parts]
        except Unreadable as error:
            message = (
                f"{shown(key)} {error}. Mend it, or set demos.fields.{field}=KEY, or [] for none."
            )
            if is_named:
                raise Unreadable(message) from None
            recording.findings[f"unread_{role}"] = f"This is not read: {message}"
            recording.unused[key] = None
            continue
        episodes = [replace(e, **change) for e, change in zip(episodes, changes, strict=True)]
        recording.note(f"{role}: {key}")
    return episodes


def of_both(first: Episode, second: Episode) -> Label | None:
    """The label of an episode that lay in two files. Either part may have seen the success."""
    return second.quality or (second.quality if first.quality is None else first.quality)


def _change(role: Role, key: str, is_named: bool, values: np.ndarray) -> dict[str, Any]:
    distinct, places = np.unique(values, return_inverse=True)
    labels = [*map(_label, distinct.tolist())]
    if role == "interventions":
        return {"interventions": _flags(labels, places)}
    known = [*{folded(each): each for each in labels if each is not None}.values()]
    # Other steps may say "running", or have a slip of the pen.
    known = [each for each in known if not math.isnan(grade(each))] or known
    if {*known} == {0, 1} and (is_named or "success" in key.lower()):
        known = [1.0]  # A flag that rises when the goal is reached.
    if len(known) > 1:
        raise Unreadable(f"changes within an episode, as from {_some(known)}")
    label = known[0] if known else None
    if role == "weights":
        if isinstance(label, str) or not 0 <= (label or 0) < math.inf:
            raise Unreadable(f"has the weight {_some(known)}, which is no number from 0 up")
        return {"weight": 1.0 if label is None else label}
    if isinstance(label, float) and not is_named and "label" in key.lower():
        raise Unreadable("has numbers, which may stand for kinds. Name it if higher is better")
    return {"quality": label}


def _flags(labels: Sequence[Label | None], places: np.ndarray) -> np.ndarray | None:
    if words := [each for each in labels if isinstance(each, str)]:
        raise Unreadable(f"has {_some(words[:1])} for a flag")
    if {*labels} <= {None, DEMONSTRATED}:
        return None
    return np.array([float(each or 0) > 0 for each in labels])[places]


def _label(value: str | float) -> Label | None:
    if isinstance(value, str):
        value = " ".join(value.split())
        with suppress(ValueError):
            value = number if isinstance(number := value_of(value, "."), float) else value
    if isinstance(value, str):
        return None if value.lower() in NO_LABEL else value
    return None if math.isnan(value) else float(value)


def _some(labels: Sequence[Label]) -> str:
    return " to ".join(shown(x) if isinstance(x, str) else f"{x:g}" for x in labels[:2])
