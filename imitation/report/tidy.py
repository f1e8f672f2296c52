"""The report's data, as tables for a dataframe."""

from collections.abc import Sequence

from imitation.report.grouping import Seeds
from imitation.report.naming import Names
from imitation.report.runs import FoundRun
from imitation.report.tables import Table
from imitation.runs.folder import Row
from imitation.runs.settings import differing_keys

NO_RESULTS = ("format_version", "action_size", "demos_checksum")


def runs_table(runs: Sequence[FoundRun], groups: Sequence[Seeds], names: Names) -> Table:
    """A row a run: what it is, each key that varied, and every number of its summary."""
    keys = differing_keys(*(run.overrides for run in runs))
    keys += [key for group in groups for key in group.edited_keys]
    keys += [key for run in runs for key in run.config if key.startswith("evaluation.")]
    keys, metrics = list(dict.fromkeys(keys)), dict.fromkeys(group.metric for group in groups)
    rows = []
    for run, row in zip(runs, _identities(runs, groups, names), strict=True):
        row |= {key: run.summary.get(key) for key in ("status", "method")}
        row |= {key: _cell(run.value(key)) for key in keys}
        row |= {metric: run.final(metric) for metric in metrics}
        numbers = (key for key, value in run.summary.items() if type(value) in (int, float))
        row |= {key: run.summary[key] for key in numbers if key not in NO_RESULTS}
        rows.append(row)
    return _table(rows)


def curves_table(runs: Sequence[FoundRun], groups: Sequence[Seeds], names: Names) -> Table:
    """A row for each row that a run logged, and a column a metric."""
    identified = zip(runs, _identities(runs, groups, names), strict=True)
    return _table([identity | row for run, identity in identified for row in run.rows])


def _identities(runs: Sequence[FoundRun], groups: Sequence[Seeds], names: Names) -> list[Row]:
    called = {
        run.place: {"task": g.task, "setting": g.label, "label": names.setting(g.setting)}
        for g in groups
        for run in g.runs
    }
    blank = dict.fromkeys(("task", "setting", "label"))
    return [
        {"run": run.place, **called.get(run.place, blank), "seed": _cell(run.summary.get("seed"))}
        for run in runs
    ]


def _cell(value: object) -> object:
    return value if value is None or isinstance(value, int | float) else str(value)


def _table(rows: list[Row]) -> Table:
    header = list({key: None for row in rows for key in row})
    return Table(header, [[row.get(key) for key in header] for row in rows])
