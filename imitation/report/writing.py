"""Writes a report's files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from matplotlib.figure import Figure

from imitation.errors import ImitationError
from imitation.report import references, remarks, tidy
from imitation.report.choices import Choices
from imitation.report.comparisons import (
    MOST_COMPARED,
    draw_improvement,
    draw_profiles,
    draw_scores,
)
from imitation.report.curves import draw_curves, draw_versus
from imitation.report.grouping import Seeds, find_groups, measured_by, with_success
from imitation.report.layout import Layout
from imitation.report.naming import Names
from imitation.report.output import Output
from imitation.report.paper import PaperTable
from imitation.report.runs import FoundRun, read_runs
from imitation.report.scores import (
    Pairs,
    Scores,
    across_tasks,
    improvement_table,
    improvements,
    pooled,
    score_table,
)
from imitation.report.style import COLORS
from imitation.report.tables import Table
from imitation.runs.measures import clock_of, counted

MOST_PRINTED = 40
FIGURES = ["curves_steps", "curves_seconds", "curves_success", "versus"]
FIGURES += ["scores", "profiles", "improvement"]
FILES = [f"{name}.{end}" for name in ("scores", "improvement") for end in ("csv", "md", "tex")]
FILES += ["runs.csv", "curves.csv"]


def write_report(places: Sequence[str], out: Path, choices: Choices) -> str:
    """Returns what to print."""
    runs, names = references.on_one_scale(choices.selected(read_runs(places))), Names(choices)
    every = names.sorted(find_groups(runs))
    groups = measured_by(every, choices.metric) if choices.metric else every
    successes = [] if choices.metric else with_success(every)
    versus = _against(runs, choices.x, choices) if choices.x else []
    layout, scores = Layout.of(every, groups, choices), across_tasks(groups)
    cautions = [*remarks.find_warnings(runs, groups), *remarks.unmeasured(every, groups)]
    cautions += names.unused([*groups, *versus], [choices.x])
    called = (name for g in groups for name in (names.setting(g.setting), names.task(g.task)))
    cautions += remarks.undrawable(called)
    pairs = improvements(dict(islice(scores.items(), MOST_COMPARED)))
    table, paper = score_table([*groups, *successes], scores), PaperTable.of(groups, scores, layout)
    tables = {"scores": table, "improvement": improvement_table(pairs)}
    left_out, diagnoses = remarks.left_out(runs), remarks.diagnoses(every)

    output = Output(out, "report", FIGURES, FILES)
    for name, make in (("runs", tidy.runs_table), ("curves", tidy.curves_table)):
        output.text(f"{name}.csv", make(runs, [*every, *groups], names).csv(exact_header=True))
    for name, each in tables.items():
        output.text(f"{name}.csv", each.csv())
        output.text(f"{name}.md", each.markdown())
        output.text(f"{name}.tex", (paper if each is table else each).latex())
    output.draw(_curves(groups, successes, layout))
    output.draw(_finals(groups, scores, pairs, versus, layout))
    title = ", ".join(Path(place).expanduser().resolve().name for place in places)
    output.page(
        "report/report.html",
        f"{title}: {counted([len(runs)], 'run')}",
        cautions,
        scales=[*references.described(every)],
        compared=_what_is_compared(groups, len(scores)),
        most=MOST_COMPARED,
        every=every,
        layout=layout,
        paper=paper,
        tables=tables,
        diagnoses=diagnoses,
        left_out=left_out,
    )
    printed = [_shortened(each) for each in (table, diagnoses, left_out) if each.rows]
    notes = [*references.described(every, only_rescored=True)]
    notes += [*(f"warning: {text}" for text in cautions), f"The report is {output.index}"]
    return "\n\n".join([*printed, "\n".join(notes)])


def _against(runs: Sequence[FoundRun], key: str, choices: Choices) -> list[Seeds]:
    """Groups whose runs differ in the key, and have its value as the summary's `x`."""
    placed = [
        replace(run.without([key]), summary=run.summary | {"x": run.value(key)})
        for run in runs
        if run.finished and type(run.value(key)) in (int, float)
    ]
    if not placed:
        raise ImitationError(f"No finished run has a number for x={key}. Choose a key that is one.")
    groups = Names(choices).sorted(find_groups(placed))
    return measured_by(groups, choices.metric) if choices.metric else groups


def _curves(
    groups: Sequence[Seeds], successes: Sequence[Seeds], layout: Layout
) -> Iterator[tuple[str, Figure]]:
    trained = (run for group in groups for run in group.runs if "evaluation" not in run.summary)
    clocks = {clock_of(run.summary) for run in trained}
    axis = clocks.pop() if len(clocks) == 1 else "env_steps"
    wanted = {"steps": (groups, axis), "seconds": (groups, "wall_seconds")}
    wanted["success"] = successes, axis
    for name, (own, against) in wanted.items():
        if figure := draw_curves(own, layout, against):
            yield f"curves_{name}", figure


def _finals(
    groups: Sequence[Seeds], scores: Scores, pairs: Pairs, versus: Sequence[Seeds], layout: Layout
) -> Iterator[tuple[str, Figure]]:
    if not any(group.finished for group in groups):
        return
    yield "scores", draw_scores(groups, scores, layout)
    if key := layout.choices.x:
        own = Layout.of(versus, versus, layout.choices)
        if own.looks.keys() <= layout.looks.keys() and not (own.shared or layout.shared):
            own = replace(own, looks=layout.looks)
        yield "versus", draw_versus(versus, own, key)
    if scores:
        yield "profiles", draw_profiles(scores, pooled(groups)[0].metric, layout)
    if pairs:
        yield "improvement", draw_improvement(pairs, layout)


def _what_is_compared(groups: Sequence[Seeds], settings: int) -> str:
    tasks = ", ".join(dict.fromkeys(group.task for group in pooled(groups)))
    text = f"Over {tasks}, for the {counted([settings], 'setting')} that finished on each."
    text += f" Only the best {MOST_COMPARED} are compared." * (settings > MOST_COMPARED)
    return text + f" The profiles are of the best {len(COLORS)}." * (settings > len(COLORS))


def _shortened(table: Table) -> str:
    more = len(table.rows) - MOST_PRINTED
    return Table(table.header, table.rows[:MOST_PRINTED]).text() + f"\nand {more} more" * (more > 0)
