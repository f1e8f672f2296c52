"""Markdown tables of the jobs that have finished."""

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, median

import numpy as np

from benchmarks.cells import by_row, grid, markdown, median_of, score_cell, spread, values_of
from benchmarks.plan import GUIDED, Plan, Setting
from benchmarks.robot_tables import clones_table, goals_table
from benchmarks.sections import measured
from benchmarks.sections.asking import corrections_table, other_experts_table
from benchmarks.sections.others import others_table
from benchmarks.sections.quality import shares_table
from benchmarks.sections.sooner import sooner_table
from benchmarks.speed_tables import limit_table, throughput_table
from imitation.data.files import write_text


def make_tables(plan: Plan, names: Sequence[str]) -> dict[str, str]:
    """Only of these sections, since another may share a few of their jobs and lack the rest."""
    kinds = {
        stopping_table: ("main", "data", "states", "untuned"),
        goals_table: ("goals", "goal_policies", "door", "pusht"),
        motion_table: ("tracking", "commands", "pushes", "style"),
        shares_table: ("mixtures", "unlabelled"),
        sooner_table: ("peer", "release", "release_clones", "cores"),
        cost_table: ("pong", "hardcore", "humanoid"),
        own_table: (
            *("products", "closeness", "reading", "cameras"),
            *("launchers", "report", "latency", "slow", "pong_games"),
        ),
    }
    makers = {name: maker for maker, sections in kinds.items() for name in sections}
    makers |= {"throughput": throughput_table, "limit": limit_table, "ablation": ablation_table}
    makers |= {"methods": league_table, "others": others_table, "recovery": recovery_table}
    makers |= {"other_experts": other_experts_table, "corrections": corrections_table}
    makers |= {"pixels": measures_table, "ported": progress_table, "clones": clones_table}
    tables = {}
    for name in names:
        if settings := measured(plan, name):
            tables[name] = makers.get(name, score_table)(settings)
    return tables


def fill_in(page: Path, tables: dict[str, str]) -> None:
    """Put each table between the page's `<!-- NAME -->` and `<!-- /NAME -->`."""
    text = page.read_text(encoding="utf-8")
    for name, table in tables.items():
        start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
        if match := re.search(f"{start}.*{end}", text, re.DOTALL):
            text = text.replace(match[0], f"{start}\n{table}\n{end}")
    write_text(page, text)


def score_table(settings: list[Setting]) -> str:
    return grid(settings, score_cell)


def ablation_table(settings: list[Setting]) -> str:
    """The means over seeds of the kept policy's score and of the last one's."""

    def cell(setting: Setting) -> str:
        return " / ".join(f"{mean(values_of(setting, key)):.2f}" for key in ("score", "last_score"))

    return grid(settings, cell)


def motion_table(settings: list[Setting]) -> str:
    """What a driver measured, and what the training before it cost."""
    rows = []
    for setting in settings:
        measured = values_of(setting, "measured")
        runs = [
            run for job in setting.jobs if job.done and job.after and (run := job.after.result())
        ]
        styles = {key: ".3f" if key == "Pose error" else ".2f" for key in measured[0]}
        cells = [spread([each[key] for each in measured], style) for key, style in styles.items()]
        steps = median(run.summary["env_steps"] for run in runs) / 1000
        minutes = spread([run.core_seconds / 60 for run in runs], ".1f")
        rows.append([setting.row, *cells, f"{steps:.0f}", minutes])
    return markdown(["", *styles, "Thousands of steps", "CPU minutes"], rows)


def measures_table(settings: list[Setting]) -> str:
    """What a driver measured, where nothing was trained."""
    measured = {setting.row: values_of(setting, "measured") for setting in settings}
    keys = [*measured[settings[0].row][0]]
    rows = [
        [row, *(spread([m[k] for m in seeds]) for k in keys)] for row, seeds in measured.items()
    ]
    return markdown(["", *keys], rows)


def own_table(settings: list[Setting]) -> str:
    tables = [setting.results()[0].summary["table"] for setting in settings]
    return markdown(tables[0][0], [row for table in tables for row in table[1:]])


def cost_table(settings: list[Setting]) -> str:
    """By the CPU's clock, since these runs are long enough to have shared their cores."""
    rows = []
    for setting in settings:
        returns = values_of(setting, "return_mean")
        minutes = median(each.core_seconds for each in setting.results()) / 60
        rows.append(
            [
                setting.column,
                spread(returns, ",.0f" if max(map(abs, returns)) > 99 else ".1f"),
                score_cell(setting).replace("no reference", ""),
                f"{median_of(setting, 'env_steps') / 1000:,.0f}",
                f"{minutes:.1f}",
            ]
        )
    return markdown(["", "Return", "Score", "Thousands of steps", "CPU minutes"], rows)


def progress_table(settings: list[Setting]) -> str:
    """The score of one seed after each quarter of its steps."""
    rows = []
    for setting in settings:
        result = setting.results()[0]
        steps, _, scores = zip(*result.curve(), strict=True)
        quarters = np.interp(np.linspace(0, steps[-1], 5), steps, scores)
        costs = [f"{steps[-1]:,}", f"{result.core_seconds / 60:.1f}"]
        rows.append([setting.row, *(f"{score:.2f}" for score in quarters), *costs])
    return markdown(["", "Start", "25%", "50%", "75%", "End", "Env steps", "CPU minutes"], rows)


def recovery_table(settings: list[Setting]) -> str:
    rows = []
    for setting in settings:
        trained = [job.after.result() for job in setting.jobs if job.after and job.result()]
        columns = [[each.summary["score"] for each in trained if each]]
        for key in ("epic", "correlation", "return_correlation"):
            columns.append(values_of(setting, key))
        rows.append([setting.row, *("" if None in each else spread(each) for each in columns)])
    return markdown(["", "Score", "EPIC distance", "Correlation over steps", "Over returns"], rows)


def league_table(settings: list[Setting]) -> str:
    """The best method first, by the mean over tasks of its median score."""
    tasks, rows = list(dict.fromkeys(setting.column for setting in settings)), []
    for method, cells in by_row(settings).items():
        if len(cells) == len(tasks):
            scores, steps = (
                [median_of(cells[t], key) for t in tasks] for key in ("score", "env_steps")
            )
            cost = " / ".join(f"{each / 1000:.0f}" for each in steps)
            rows.append(
                [method, f"{mean(scores):.2f}", *(score_cell(cells[t]) for t in tasks), cost]
            )
    rows.sort(key=lambda row: -float(row[1]))
    return markdown(["", "Mean", *tasks, "Thousands of steps"], rows)


def stopping_table(settings: list[Setting]) -> str:
    """The scores, and what the default command took before it stopped."""
    columns, rows = list(dict.fromkeys(setting.column for setting in settings)), []
    for row, cells in by_row(settings).items():
        if GUIDED in cells:
            results = cells[GUIDED].results()
            steps = sorted(result.summary["env_steps"] / 1000 for result in results)
            costs = [
                f"{median(steps):.0f} ({steps[-1]:.0f})",
                f"{median(r.core_seconds for r in results):.0f}",
            ]
            rows.append(
                [row, *(score_cell(cells[c]) if c in cells else "" for c in columns), *costs]
            )
    return markdown(["", *columns, "Thousands of steps (most)", "Seconds"], rows)
