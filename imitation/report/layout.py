"""Decides once which lines share a panel and how each looks, so that every figure agrees."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from imitation.report.choices import Choices
from imitation.report.grouping import Seeds, Setting, grouped
from imitation.report.naming import Names
from imitation.report.style import COLORS, Look, look

MOST_LINES, MOST_PANELS = 6, 12
Panels = dict[tuple[str, ...], list[Seeds]]
"""By the task, and what the panel's settings share."""


@dataclass(frozen=True)
class Layout:
    choices: Choices
    names: Names
    shared: int
    """How many parts of a setting choose its panel. The rest choose its look."""
    looks: dict[Setting, Look]
    ranking: list[Setting]
    """Best first."""

    @classmethod
    def of(cls, groups: Sequence[Seeds], measured: Sequence[Seeds], choices: Choices) -> "Layout":
        """One panel a task. Many settings are spread over more, or else the best are drawn.

        Looks are given to all `groups`, so they do not depend on which have the chosen metric.
        """
        names, settings = Names(choices), list(dict.fromkeys(group.setting for group in groups))
        own = grouped(measured, lambda group: group.setting)
        ranking = sorted(own, key=lambda s: -np.mean([group.merit for group in own[s]]))
        depths = range(max(map(len, settings), default=0))
        shared = next((depth for depth in depths if _fits(groups, depth)), 0)
        hidden = [] if shared else ranking[len(COLORS) :]
        lines = sorted(settings, key=lambda setting: (setting in hidden, names.place(setting)))
        # A place in the user's order is a look, so it also holds in a report with fewer settings.
        order = [n for n in names.order if not (shared or _is_task(n, groups, names))]
        places: dict[Setting, int] = {}
        for setting in lines:
            named = [order.index(n) for n in names.order[names.place(setting) :][:1] if n in order]
            wanted = chain(named, count(len(order)))
            places.setdefault(setting[shared:], next(n for n in wanted if n not in places.values()))
        looks = {s: look(places[s[shared:]]) for s in sorted(settings, key=names.place)}
        return cls(choices, names, shared, looks, ranking)

    @property
    def drawn(self) -> list[Setting]:
        return self.ranking if self.shared else self.ranking[: len(COLORS)]

    def panels(self, groups: Sequence[Seeds]) -> Panels:
        own = [group for group in groups if group.setting in self.drawn]
        return grouped(own, lambda group: (group.task, *group.setting[: self.shared]))

    def titles(self, panels: Panels) -> list[str]:
        """A task or a method that all of several panels share goes unsaid."""
        parts = [
            [self.names.task(task), *(self.names.setting((p,)) for p in rest)]
            for task, *rest in panels
        ]
        common = set.intersection(*map(set, parts)) if self.shared and len(parts) > 1 else set()
        return [", ".join(part for part in title if part not in common) for title in parts]

    def legend(self, panels: Panels) -> dict[str, Look]:
        present = {group.setting for groups in panels.values() for group in groups}
        lines = {s[self.shared :]: each for s, each in self.looks.items() if s in present}
        return {self.names.setting(setting): each for setting, each in lines.items()}


def _is_task(name: str, groups: Sequence[Seeds], names: Names) -> bool:
    return any(name in (g.task, names.task(g.task), *g.task.split()) for g in groups)


def _fits(groups: Sequence[Seeds], shared: int) -> bool:
    panels = {(group.task, *group.setting[:shared]) for group in groups}
    lines = {group.setting[shared:] for group in groups}
    most_panels = max(len({group.task for group in groups}), MOST_PANELS)
    return len(lines) <= (MOST_LINES if shared else len(COLORS)) and len(panels) <= most_panels
