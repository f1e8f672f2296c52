"""The tables of the robot tasks."""

from statistics import mean, median

from benchmarks.cells import by_row, grid, markdown, median_of, spread, values_of
from benchmarks.plan import Setting


def success_table(settings: list[Setting]) -> str:
    """The last row is the mean over tasks of the median seed."""
    table = grid(settings, lambda setting: spread(values_of(setting, "success_rate")))
    rows = list(by_row(settings).values())
    means = (
        mean(median_of(cells[column], "success_rate") for cells in rows if column in cells)
        for column in dict.fromkeys(setting.column for setting in settings)
    )
    return f"{table}\n| Mean | {' | '.join(f'{each:.2f}' for each in means)} |"


def pusht_table(settings: list[Setting]) -> str:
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
    """The last row is the mean over all tasks and seeds."""
    rows, columns = [], dict[str, list[float]]()
    for name, cells in by_row(settings).items():
        own = {column: _measured(setting, "Success") for column, setting in cells.items()}
        last = [*cells.values()][-1]
        runs = [run for job in last.jobs if job.after and (run := job.after.result())]
        own["Inferred"] = _measured(last, "Inferred")
        rows.append([name.removesuffix(", tries"), *map(spread, own.values())])
        rows[-1].append(f"{median([run.core_seconds for run in runs] or [0]) / 60:.1f}")
        for column, values in own.items():
            columns.setdefault(column, []).extend(values)
    means = ["Mean", *(f"{mean(each or [0]):.2f}" for each in columns.values()), ""]
    return markdown(["", *columns, "CPU minutes"], [*rows, *[means] * (len(rows) > 1)])


def _measured(setting: Setting, key: str) -> list[float]:
    return [each[key] for r in setting.results() if key in (each := r.summary["measured"])]
