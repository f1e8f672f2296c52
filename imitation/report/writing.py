"""Writes a report's files."""

import io
import warnings
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from imitation.data.files import replacing, write_text
from imitation.errors import ImitationError
from imitation.report import page, remarks
from imitation.report.comparisons import draw_improvement, draw_profiles, draw_scores
from imitation.report.curves import arrange, draw_curves
from imitation.report.grouping import Seeds, find_groups, with_success
from imitation.report.runs import read_runs
from imitation.report.scores import Scores, across_tasks, improvement_table, score_table
from imitation.report.style import COLORS, STYLE
from imitation.report.tables import Table
from imitation.runs.measures import clock_of

MOST_COMPARED, MOST_PRINTED = 24, 40
FIGURES = ("curves_steps", "curves_seconds", "curves_success", "scores", "profiles", "improvement")
TABLES = ("scores", "improvement")


def write_report(root: Path, out: Path) -> str:
    """Returns what to print."""
    runs = read_runs(root)
    groups = find_groups(runs)
    scores = across_tasks(groups)
    _clear(out)
    cautions = list(remarks.find_warnings(runs, groups))
    table, left_out, diagnoses = (
        score_table([*groups, *with_success(groups)], scores),
        remarks.left_out(runs),
        remarks.diagnoses(groups),
    )
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|constrained_layout")
        curves, comparisons = _curves(groups, out), _comparisons(groups, scores, out)
    sections = [
        ("Warnings", [page.paragraph(text, "warning") for text in cautions]),
        ("Learning curves", curves),
        ("Final scores", [page.paragraph(SCORES), _table(table, out, "scores")]),
        ("Comparisons", comparisons),
        ("Diagnosis", [page.scrolling(diagnoses.html())] if diagnoses.rows else []),
        ("Failed and unfinished runs", [page.scrolling(left_out.html())] if left_out.rows else []),
        ("Commands", [page.command(f"{g.label} on {g.task}", g.command) for g in groups]),
    ]
    write_text(
        out / "index.html", page.page(f"{root.resolve().name}: {len(runs):,} runs", sections)
    )
    printed = [_shortened(each) for each in (table, diagnoses, left_out) if each.rows]
    notes = [*(f"warning: {text}" for text in cautions), f"The report is {out / 'index.html'}"]
    return "\n\n".join([*printed, "\n".join(notes)])


def _clear(out: Path) -> None:
    """An earlier report may have had a file that this one has not. Its page marks it as ours."""
    index = out / "index.html"
    names = [f"{name}.{suffix}" for name in FIGURES for suffix in ("pdf", "png")]
    names += [f"{name}.{suffix}" for name in TABLES for suffix in ("csv", "md", "tex")]
    try:
        out.mkdir(parents=True, exist_ok=True)
        found = [path for name in (index.name, *names) if (path := out / name).exists()]
        if found and not (index.exists() and page.is_ours(index.read_bytes())):
            raise ImitationError(
                f"A report in {out} would replace {found[0].name}, which no report wrote. "
                "Give another out=DIR."
            )
        write_text(index, page.page("This report is not finished", []))
        for name in names:
            (out / name).unlink(missing_ok=True)
    except OSError as error:
        raise ImitationError(f"Cannot write in {out}: {error.strerror}. Give out=DIR.") from error


SCORES = (
    "Of each run's final policy. IQM is the interquartile mean, with its 95% stratified bootstrap "
    "interval, which is too narrow with under about ten runs. Over all tasks, the mean and the "
    "median are of the tasks' means."
)
CURVES = (
    "The interquartile mean of the finished seeds, with its 95% bootstrap interval. A dotted line "
    "is an unfinished run, and a dashed one a setting that takes no env steps."
)


def _curves(groups: Sequence[Seeds], out: Path) -> list[str]:
    if not (panels := arrange(groups)):
        return []
    drawn = len({group.label for lines in panels.values() for group in lines.values()})
    some = f" Only the best {drawn} settings are drawn." * (drawn < len({g.label for g in groups}))
    clocks = {clock_of(run.summary) for group in groups for run in group.runs}
    axis = clocks.pop() if len(clocks) == 1 else "env_steps"
    figures = {"curves_steps": (panels, axis), "curves_seconds": (panels, "wall_seconds")}
    if successes := arrange(with_success(groups)):
        figures["curves_success"] = successes, axis
    images = (_figure(draw_curves(*each), out, name) for name, each in figures.items())
    return [page.paragraph(CURVES + some), *images]


def _comparisons(groups: Sequence[Seeds], scores: Scores, out: Path) -> list[str]:
    best = dict(islice(scores.items(), MOST_COMPARED))
    improvement = _table(pairs := improvement_table(best), out, "improvement")
    if not best:
        return []
    tasks = ", ".join(dict.fromkeys(g.task for g in groups if g.metric == "score" and g.finished))
    text = f"Over {tasks}, for the {len(scores)} settings that have finished on each."
    text += f" Only the best {len(best)} are compared." * (len(best) < len(scores))
    text += f" The profiles are of the best {len(COLORS)}." * (len(COLORS) < len(best))
    parts = [page.paragraph(text), _figure(draw_scores(best), out, "scores")]
    parts.append(_figure(draw_profiles(best), out, "profiles"))
    if pairs.rows:
        parts.append(_figure(draw_improvement(pairs), out, "improvement"))
        parts.append(f"<details><summary>Every pair</summary>{improvement}</details>")
    return parts


def _figure(figure: Figure, out: Path, name: str) -> str:
    figure.savefig(png := io.BytesIO(), format="png", dpi=page.DPI)
    figure.set_layout_engine("none")  # It is laid out, and doing that again would take as long.
    with replacing(out / f"{name}.pdf") as temporary:
        figure.savefig(temporary, format="pdf", metadata={"CreationDate": None})
    with replacing(out / f"{name}.png") as temporary:
        temporary.write_bytes(png.getvalue())
    return page.image(png.getvalue(), name.replace("_", " "))


def _table(table: Table, out: Path, name: str) -> str:
    for suffix, text in (("csv", table.csv()), ("md", table.markdown()), ("tex", table.latex())):
        write_text(out / f"{name}.{suffix}", text)
    return page.scrolling(table.html())


def _shortened(table: Table) -> str:
    more = len(table.rows) - MOST_PRINTED
    return Table(table.header, table.rows[:MOST_PRINTED]).text() + f"\nand {more} more" * (more > 0)
