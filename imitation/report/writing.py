"""Writes a report's files."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from imitation.errors import ImitationError
from imitation.report import page, references, remarks, tidy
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
from imitation.report.output import Output, styled
from imitation.report.paper import PaperTable
from imitation.report.runs import FoundRun, read_runs
from imitation.report.scores import Scores, across_tasks, improvement_table, pooled, score_table
from imitation.report.style import COLORS
from imitation.report.tables import Table
from imitation.runs.measures import clock_of, counted

MOST_PRINTED = 40
FIGURES = ["curves_steps", "curves_seconds", "curves_success", "versus"]
FIGURES += ["scores", "profiles", "improvement"]
FILES = [f"{name}.{end}" for name in ("scores", "improvement") for end in ("csv", "md", "tex")]
FILES += ["runs.csv", "curves.csv"]

STATISTICS = {
    "iqm": "the interquartile mean of the finished seeds, with its 95% bootstrap interval",
    "mean": "the mean of the finished seeds, with their standard deviation either way",
}
CURVES = (
    "A line is {}. A lone seed's band is the deviation of its episodes. The final results stand "
    "apart, as they are of more episodes than a point of a curve."
)
SCORES = (
    "IQM is the interquartile mean, with its 95% stratified bootstrap interval, which is too "
    "narrow with under about ten runs. Std is over seeds, and Episode std over the episodes of one "
    "seed. Over all tasks, the mean and the median are of the tasks' means."
)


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
    table = score_table([*groups, *successes], scores)
    left_out, diagnoses = remarks.left_out(runs), remarks.diagnoses(every)

    output = Output(out, "report", FIGURES, FILES)
    for name, make in (("runs", tidy.runs_table), ("curves", tidy.curves_table)):
        output.text(f"{name}.csv", make(runs, [*every, *groups], names).csv(exact_header=True))
    paper, details = PaperTable.of(groups, scores, layout), _table(table, output, "scores")
    output.text("scores.tex", paper.latex())
    with styled():
        curves = _curves(groups, successes, layout, output)
        finals = [page.scrolling(paper.html()), *_finals(groups, scores, versus, layout, output)]
        comparisons = _comparisons(groups, scores, layout, output)
    sections = [
        ("Warnings", [page.paragraph(text, "warning") for text in cautions]),
        ("What a score means", [*map(page.paragraph, references.described(every))]),
        ("Learning curves", curves),
        ("Final results", [*finals, page.paragraph(SCORES), details]),
        ("Comparisons", comparisons),
        ("Diagnosis", [page.scrolling(diagnoses.html())] if diagnoses.rows else []),
        ("Failed and unfinished runs", [page.scrolling(left_out.html())] if left_out.rows else []),
        ("Commands", [page.command(f"{g.label} on {g.task}", g.command) for g in every]),
    ]
    title = ", ".join(Path(place).expanduser().resolve().name for place in places)
    output.page(f"{title}: {counted([len(runs)], 'run')}", sections)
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
    groups: Sequence[Seeds], successes: Sequence[Seeds], layout: Layout, output: Output
) -> list[str]:
    trained = (run for group in groups for run in group.runs if "evaluation" not in run.summary)
    clocks = {clock_of(run.summary) for run in trained}
    axis = clocks.pop() if len(clocks) == 1 else "env_steps"
    wanted = {"steps": (groups, axis), "seconds": (groups, "wall_seconds")}
    wanted["success"] = successes, axis
    images = [
        output.figure(f"curves_{name}", figure)
        for name, (own, against) in wanted.items()
        if (figure := draw_curves(own, layout, against))
    ]
    text = CURVES.format(STATISTICS[layout.choices.statistic])
    text += f" Only the best {len(layout.drawn)} are drawn." * (layout.drawn != layout.ranking)
    return [page.paragraph(text), *images] if images else []


def _finals(
    groups: Sequence[Seeds], scores: Scores, versus: Sequence[Seeds], layout: Layout, output: Output
) -> list[str]:
    if not any(group.finished for group in groups):
        return []
    text = f"A marker is {STATISTICS[layout.choices.statistic]}, and a tick is one seed."
    text += f" Only the best {MOST_COMPARED} are drawn." * (len(layout.ranking) > MOST_COMPARED)
    parts = [page.paragraph(text), output.figure("scores", draw_scores(groups, scores, layout))]
    if key := layout.choices.x:
        own = Layout.of(versus, versus, layout.choices)
        if own.looks.keys() <= layout.looks.keys() and not (own.shared or layout.shared):
            own = replace(own, looks=layout.looks)
        parts.append(output.figure("versus", draw_versus(versus, own, key)))
    return parts


def _comparisons(
    groups: Sequence[Seeds], scores: Scores, layout: Layout, output: Output
) -> list[str]:
    best = dict(islice(scores.items(), MOST_COMPARED))
    improvement = _table(pairs := improvement_table(best), output, "improvement")
    output.text("improvement.tex", pairs.latex())
    if not best:
        return []
    compared = pooled(groups)
    tasks = ", ".join(dict.fromkeys(group.task for group in compared))
    text = f"Over {tasks}, for the {counted([len(scores)], 'setting')} that finished on each."
    text += f" Only the best {len(best)} are compared." * (len(best) < len(scores))
    text += f" The profiles are of the best {len(COLORS)}." * (len(COLORS) < len(best))
    profiles = draw_profiles(best, compared[0].metric, layout)
    parts = [page.paragraph(text), output.figure("profiles", profiles)]
    if pairs.rows:
        parts.append(output.figure("improvement", draw_improvement(pairs, layout)))
        parts.append(f"<details><summary>Every pair</summary>{improvement}</details>")
    return parts


def _table(table: Table, output: Output, name: str) -> str:
    output.text(f"{name}.csv", table.csv())
    output.text(f"{name}.md", table.markdown())
    return page.scrolling(table.html())


def _shortened(table: Table) -> str:
    more = len(table.rows) - MOST_PRINTED
    return Table(table.header, table.rows[:MOST_PRINTED]).text() + f"\nand {more} more" * (more > 0)
