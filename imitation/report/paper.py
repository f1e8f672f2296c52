"""The table that a paper would print: a row a setting, a column a task, and the best in bold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from imitation.report import latex
from imitation.report.grouping import Seeds, expert_of, grouped
from imitation.report.layout import Layout
from imitation.report.references import Scale, as_text, is_rescored
from imitation.report.scores import Scores, pooled
from imitation.report.statistics import Estimate, Statistic, summarized
from imitation.runs.measures import HIGHER_IS_BETTER, LOWER_IS_BETTER, counted

MOST_TASKS_ACROSS = 4
UNFINISHED = "unfinished"


class Cell(NamedTuple):
    value: str = ""
    spread: str = ""
    is_best: bool = False


@dataclass(frozen=True)
class PaperTable:
    header: list[str]
    rows: dict[str, list[Cell]]
    notes: list[str]

    @classmethod
    def of(cls, groups: Sequence[Seeds], scores: Scores, layout: Layout) -> "PaperTable":
        names, statistic = layout.names, layout.choices.statistic
        every, groups = groups, [group for group in groups if group.finished]
        metrics = list(dict.fromkeys(names.key(group.metric) for group in every))
        called = {setting: names.setting(setting) for setting in layout.looks}
        columns = {}
        for task, own in grouped(every, lambda group: group.task).items():
            estimates = {
                called[g.setting]: summarized([g.results], statistic) for g in own if g.finished
            }
            expert = None if own[0].metric == "score" else expert_of(own)
            unit = f" ({names.key(own[0].metric).lower()})" * (len(metrics) > 1)
            cells = _column(estimates, own[0].metric, statistic, expert) if estimates else {}
            waiting = {called[g.setting]: Cell(spread=UNFINISHED) for g in own if not g.finished}
            columns[names.task(task) + unit] = cells | waiting
        if all_tasks := {called[k]: summarized(v, statistic) for k, v in scores.items() if v[1:]}:
            columns["All tasks"] = _column(all_tasks, pooled(groups)[0].metric, statistic)
        settings = [
            n for n in (*called.values(), "Expert") if any(n in c for c in columns.values())
        ]
        notes = _notes(groups, " or ".join(metrics), statistic)
        for task, own in grouped(every, lambda group: group.task).items():
            runs = [run for group in own for run in group.runs if group.metric == "score"]
            if any(map(is_rescored, runs)):
                low, high = map(as_text, Scale.of(runs[0]))
                notes.append(f"On {names.task(task)}, 0 and 1 are returns of {low} and {high}.")
        if len(columns) > max(MOST_TASKS_ACROSS, len(settings)):
            rows = {t: [cells.get(s, Cell()) for s in settings] for t, cells in columns.items()}
            return cls(["Task", *settings], rows, notes)
        rows = {s: [cells.get(s, Cell()) for cells in columns.values()] for s in settings}
        return cls(["Method", *columns], rows, notes)

    def latex(self) -> str:
        """A value and its spread are two columns, so that the values line up."""

        def cell(value: str, spread: str, is_best: bool) -> str:
            if spread == UNFINISHED:
                return rf"\multicolumn{{2}}{{c}}{{\scriptsize {UNFINISHED}}}"
            value, spread = (
                text.replace(",", "{,}").replace("{,} ", r",\,").replace("±", r"\pm")
                for text in (value, spread)
            )
            value = rf"$\mathbf{{{value}}}$" if is_best else f"${value}$" if value else "--"
            return f"{value} & " + rf"{{\scriptsize ${spread}$}}" * bool(spread)

        first, *others = map(latex.escaped, self.header)
        header = [first, *(rf"\multicolumn{{2}}{{c}}{{{name}}}" for name in others)]
        rows = [[latex.escaped(k), *(cell(*each) for each in v)] for k, v in self.rows.items()]
        cut = len(rows) - (list(self.rows)[-1:] in (["Expert"], ["All tasks"]))
        columns = ["l", *["r@{\\,}", "l"] * len(others)]
        notes = [latex.escaped(note) for note in self.notes]
        return latex.tabular(columns, [header], rows[:cut], rows[cut:], notes=notes)


def _notes(groups: Sequence[Seeds], metric: str, statistic: Statistic) -> list[str]:
    if not groups:
        return []
    seeds = [len(group.finished) for group in groups]
    kind = "IQM [95% interval]" if statistic == "iqm" else "mean ± s.d."
    episodes = [count for group in groups for count in group.episodes]
    each = f", {counted(episodes, 'episode')} each" * bool(episodes)
    return [
        f"{metric}: {kind}." if max(seeds) > 1 else f"{metric}.",
        f"{counted(seeds, 'seed')}{each}.",
    ]


def _column(
    estimates: dict[str, Estimate], metric: str, statistic: Statistic, expert: float | None = None
) -> dict[str, Cell]:
    """All to the same decimal place. Those that tie for the best there are all bold."""
    largest = max(abs(float(each.value)) for each in estimates.values()) or 1
    digits = (
        2
        if metric in ("score", "closeness", "success_rate")
        else 2 - math.floor(math.log10(largest))
    )
    digits = max(0, digits)

    def text(number: np.ndarray | float) -> str:
        return f"{float(number):z,.{digits}f}"

    sign = (metric in HIGHER_IS_BETTER) - (metric in LOWER_IS_BETTER)
    best = max((each.value for each in estimates.values()), key=lambda value: sign * float(value))
    cells = {}
    for name, (value, low, high) in estimates.items():
        spread = f"[{text(low)}, {text(high)}]" if statistic == "iqm" else f"±{text(high - value)}"
        is_best = bool(sign) and len(estimates) > 1 and text(value) == text(best)
        cells[name] = Cell(text(value), "" if np.isnan(low) else spread, is_best)
    return cells if expert is None else {"Expert": Cell(text(expert))} | cells
