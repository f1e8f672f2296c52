"""Several files are joined by their columns' names, and should have one rate."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain

import numpy as np

from imitation.demos.columns.fields import Fields, listed
from imitation.demos.columns.names import RATES, VECTORS, Chosen
from imitation.demos.columns.values import numbers
from imitation.demos.episodes import Recording
from imitation.demos.keys import DemoKeys, Role, Selector
from imitation.demos.readers.source import Node, Unreadable, shown


class Joining:
    def __init__(self, keys: DemoKeys, recording: Recording) -> None:
        self.keys, self.recording = keys, recording
        self.first: dict[Role, list[str]] = {}
        self.rates: dict[str, str] = {}
        """The first place that has each rate."""

    def aligned(self, fields: Fields) -> Fields:
        """With the columns in the order of the first file."""
        for role in [role for role in VECTORS if role in fields and fields[role].side_by_side]:
            paths = {"/".join(path).lower(): path for path in fields[role].parts}
            if len(paths) > 1 and [*paths] != (first := self.first.setdefault(role, [*paths])):
                if paths.keys() == set(first):
                    parts = {paths[name]: fields[role].parts[paths[name]] for name in first}
                    fields = fields | {role: replace(fields[role], parts=parts)}
                elif not are_places(self.keys.fields.get(role)):
                    raise Unreadable(
                        f"the {role} have {listed(n for n in paths if n not in first)}, where "
                        f"earlier ones have {listed(n for n in first if n not in paths)}. Name "
                        f"them alike, or choose columns by name or number in demos.fields.{role}."
                    )
        return fields

    def note_columns(self, fields: Fields, chosen: Chosen, joints: Mapping[str, list[str]]) -> None:
        """By the names that `demos.fields` takes."""
        for role in [r for r in VECTORS if r in fields and r not in self.recording.columns]:
            is_joined = fields[role].side_by_side
            keys = ["/".join(path) for path in fields[role].parts] if is_joined else chosen[role]
            each = [[f"{key}/{name}" for name in joints.get(key, ())] or [key] for key in keys]
            if len(names := [*chain(*each)]) > 1 and (is_joined or len(keys) == 1):
                self.recording.columns[role] = names

    def note_rate(self, node: Mapping[str, Node], place: str) -> list[str]:
        """Gives the key that states it, if one does."""
        for key in [key for key in RATES if key in node]:
            if isinstance(rate := numbers(node[key]), np.ndarray) and rate.size == 1:
                self.rates.setdefault(f"{rate.item():.3g}", place)
                self.recording.rate = rate.item() if len(self.rates) == 1 else None
                if len(self.rates) > 1:
                    each = listed(f"{rate} in {shown(name)}" for rate, name in self.rates.items())
                    self.recording.findings["different_rates"] = (
                        f"The steps a second are {each}. A policy acts at one rate, and would "
                        "learn a blend of their speeds. Point demos.path at the data of the "
                        "robot's rate, or resample the rest."
                    )
                return [key]
        return []


def are_places(selector: Selector | None) -> bool:
    """Whether it gives columns by their numbers, and not by their names."""
    items = [] if selector is None else np.ravel(selector).tolist()
    return len(items) > 0 and all(re.fullmatch(r"[-\d:]+", str(item)) for item in items)
