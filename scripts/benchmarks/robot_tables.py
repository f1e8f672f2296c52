"""The tables of the robot tasks."""

from statistics import mean, median

from benchmarks.cells import by_row, markdown, median_of, spread, values_of
from benchmarks.plan import Setting
from benchmarks.sections.goals import NO_SIGNAL


def clones_table(settings: list[Setting]) -> str:
    rows = []
    for setting in settings:
        runs = [run for job in setting.jobs if job.after and (run := job.after.result())]
        rows.append(
            [
                setting.row,
                *(spread(values_of(setting, key)) for key in ("best_reward", "success_rate")),
                f"{median(run.core_seconds for run in runs) / 60:.1f}",
                f"{median_of(setting, 'milliseconds'):.1f}",
            ]
        )
    return markdown(["", "Best reward", "Success", "CPU minutes", "Milliseconds a chunk"], rows)


def goals_table(settings: list[Setting]) -> str:
    """The inferred rate and the time are of the runs with no signal. The last row has the means."""
    rows, columns = [], dict[str, list[float]]()
    for name, cells in by_row(settings).items():
        own = {column: _measured(setting, "Success") for column, setting in cells.items()}
        own["Inferred"] = _measured(cells[NO_SIGNAL], "Inferred")
        runs = [run for job in cells[NO_SIGNAL].jobs if job.after and (run := job.after.result())]
        minutes = max(run.core_seconds for run in runs) / 60
        rows.append([name, *map(spread, own.values()), f"{minutes:.1f}"])
        for column, values in own.items():
            columns.setdefault(column, []).extend(values)
    means = ["Mean", *(f"{mean(each):.3f}" for each in columns.values()), ""]
    return markdown(["", *columns, "Most CPU minutes"], [*rows, *[means] * (len(rows) > 2)])


def _measured(setting: Setting, key: str) -> list[float]:
    return [each[key] for r in setting.results() if key in (each := r.summary["measured"])]
