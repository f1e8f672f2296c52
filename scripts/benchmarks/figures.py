"""Learning curves: a line for each seed, and a dot for the policy that it ended with."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, ScalarFormatter

from benchmarks.jobs import Job
from benchmarks.plan import DRIVERS, GUIDED, IMITATE, PEER, UNGUIDED, Plan, Setting
from benchmarks.sections import measured
from benchmarks.sections.goals import CLONE, NO_SIGNAL
from benchmarks.sections.sooner import ONE, TWO
from benchmarks.sections.switches import switches

STEPS, SECONDS = 0, 1
TARGET = 0.9
PANELS_A_ROW = 4
COLORS = {GUIDED: "#0072b2", UNGUIDED: "#009e73", "constant+bc": "#e69f00", PEER: "#d55e00"}
COLORS |= {ONE: COLORS[GUIDED], TWO: COLORS[UNGUIDED]}


def draw_figures(plan: Plan, names: Sequence[str], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    if "main" in names and (main := measured(plan, "main")):
        _learning_curves(main).savefig(folder / "curves.png", dpi=110)
    if "peer" in names and (race := measured(plan, "peer")):
        _race(race).savefig(folder / "time_to_expert.png", dpi=110)
    sweep = [job for setting in switches(plan) for job in setting.jobs]
    if all(job.done for job in sweep):
        runs = ",".join(f"'{job.folder}'" for job in sweep)
        report = plan.out / "sweep-report"
        subprocess.run([*IMITATE, "report", f"runs=[{runs}]", f"out={report}"], check=True)
        shutil.copyfile(report / "curves_steps.png", folder / "sweep_curves.png")
    _film_robots(plan, folder)


def _film_robots(plan: Plan, folder: Path) -> None:
    """The first seed's clones, above what they became with no signal."""

    def runs_of(section: str) -> list[Job | None]:
        settings = measured(plan, section)
        return [s.jobs[0].after for c in (CLONE, NO_SIGNAL) for s in settings if s.column == c]

    films = {
        ("pusht", "8", "300", "5"): runs_of("pusht"),
        ("metaworld", "1", "150", "10"): runs_of("goals"),
    }
    for (name, *sizes), jobs in films.items():
        runs = [job.folder for job in jobs if job and job.done]
        if runs and len(runs) == len(jobs) and len(runs) % 2 == 0:
            command = [sys.executable, DRIVERS / "montage.py", folder / f"{name}.gif", *sizes]
            subprocess.run([*map(str, [*command, *runs])], check=True)


def _learning_curves(settings: list[Setting]) -> Figure:
    envs = list(dict.fromkeys(setting.row for setting in settings))
    rows = -(-len(envs) // PANELS_A_ROW)
    figure = Figure(figsize=(12, 0.6 + 2.5 * rows), layout="constrained")
    grid = figure.subplots(rows, PANELS_A_ROW, squeeze=False, sharey=True)
    for setting in settings:
        axes = grid.flat[envs.index(setting.row)]
        _draw(axes, setting, STEPS)
        axes.set(xlabel="Env steps", title=setting.row)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    for axes in grid[:, 0]:
        axes.set_ylabel("Score")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def _race(settings: list[Setting]) -> Figure:
    figure = Figure(figsize=(7, 3.4), layout="constrained")
    axes = figure.subplots()
    for setting in settings:
        _draw(axes, setting, SECONDS)
    axes.set(xscale="log", xlabel="Seconds", ylabel="Score")
    axes.set_title("Hopper from one demonstration")
    axes.xaxis.set_major_formatter(ScalarFormatter())
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _draw(axes: Axes, setting: Setting, axis: int) -> None:
    results, color = setting.results(), COLORS.get(setting.column, "#555555")
    if not results[0].summary["env_steps"]:  # Cloning takes none.
        score = np.median([result.summary["score"] for result in results])
        axes.axhline(score, color=color, linestyle="--", label=setting.column)
    else:
        for seed, points in enumerate(np.array(result.curve()) for result in results):
            label = None if seed else setting.column
            axes.plot(points[:-1, axis], points[:-1, 2], color=color, alpha=0.5, lw=1, label=label)
            axes.plot(points[-1, axis], points[-1, 2], "o", color=color, markersize=4)
    axes.axhline(TARGET, color="black", linewidth=0.5, linestyle=":")
    axes.set_ylim(-0.05, 1.1)
    axes.spines[["top", "right"]].set_visible(False)
