"""What a reader of the figures must be told."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from imitation.data.lettering import drawable
from imitation.errors import one_line
from imitation.report.grouping import Seeds, grouped, has_anchors
from imitation.report.runs import FoundRun
from imitation.report.scores import pooled
from imitation.report.tables import Table
from imitation.runs.measures import LABELS, clock_of
from imitation.runs.settings import differing_keys, is_incidental

ENOUGH_SEEDS = 3
MOST_NAMED = 5
INSTEAD_OF_A_SCORE = {
    "closeness": "closeness",
    "return_mean": "returns",
    "held_out_loss": "the held-out loss",
}


def find_warnings(runs: Sequence[FoundRun], groups: Sequence[Seeds]) -> Iterator[str]:
    if left := Counter(_status(run) for run in runs if not run.finished):
        counts = " and ".join(f"{count} {status}" for status, count in left.items())
        yield f"Of {len(runs)} runs, {counts} are in no score. The scores may be biased by that."
    if few := [group for group in groups if len(group.finished) < ENOUGH_SEEDS]:
        yield f"Too few seeds for an interval to mean much, under {ENOUGH_SEEDS}: {_named(few)}."
    if twice := [g for g in groups if len(g.finished) < sum(run.finished for run in g.runs)]:
        yield f"A seed that was run more than once counts once, in: {_named(twice)}."
    if edited := [group for group in groups if group.edited_keys]:
        keys = ", ".join(edited[0].edited_keys[:MOST_NAMED])
        yield f"Runs with the same overrides differ in {keys}, so are apart: {_named(edited)}."
    for task, own in grouped(groups, lambda group: group.task).items():
        yield from _within_task(task, own)
    yield from _across_tasks(pooled(groups))


def unmeasured(every: Sequence[Seeds], measured: Sequence[Seeds]) -> Iterator[str]:
    kept = {run.place for group in measured for run in group.runs}
    if lacking := [group for group in every if any(r.place not in kept for r in group.finished)]:
        yield f"Runs without {measured[0].metric} are left out, of: {_named(lacking)}."


def undrawable(names: Iterable[str]) -> Iterator[str]:
    if lacking := [name for name in names if drawable(name) != name]:
        yield (
            f"No font here has the letters of {lacking[0]}, so the figures give their numbers. "
            "Install one, such as Noto Sans CJK."
        )


def _across_tasks(groups: Sequence[Seeds]) -> Iterator[str]:
    tasks, settings = {group.task for group in groups}, grouped(groups, lambda group: group.label)
    if partial := [own[0] for own in settings.values() if len(own) < len(tasks)]:
        yield f"Not finished on every task, and so in no comparison: {_named(partial)}."
    keys = {
        key
        for own in settings.values()
        for key in differing_keys(
            *({k: g.runs[0].config.get(k, v) for k, v in g.runs[0].overrides.items()} for g in own)
        )
        if not (is_incidental(key) or key.startswith(("env", "demos.path")))
    }
    if keys:
        yield f"A pooled setting differs among its tasks in {', '.join(sorted(keys))}."


def _within_task(task: str, groups: Sequence[Seeds]) -> Iterator[str]:
    runs = [run for group in groups for run in group.runs]
    shown = {
        (run.summary["demos_digest"], run.summary["demos_episodes"], run.config.get("demos.stride"))
        for run in runs
    }
    if len(shown) > 1:
        yield f"On {task}, runs differ in their demonstrations."
    # Cloning takes no steps, a run that stops by itself has no budget, and others round theirs up.
    fixed = [run for run in runs if run.finished and run.config.get("steps", 0) is not None]
    budgets = sorted({run.summary["env_steps"] for run in fixed} - {0})
    if budgets and budgets[-1] > 1.01 * budgets[0]:
        yield f"On {task}, runs differ in their budget: {budgets[0]:,} to {budgets[-1]:,} steps."
    if len(episodes := {count for group in groups for count in group.episodes}) > 1:
        yield f"On {task}, final results are of {min(episodes)} to {max(episodes)} episodes."
    if (measure := INSTEAD_OF_A_SCORE.get(groups[0].metric)) and not all(map(has_anchors, runs)):
        yield f"{task} has no score, so it shows {measure} and is left out across tasks."


def left_out(runs: Sequence[FoundRun]) -> Table:
    rows = [
        [run.place, _status(run), _progress(run), one_line(run.summary.get("error", ""))]
        for run in runs
        if not run.finished
    ]
    return Table(["Run", "Status", "Reached", "Error"], rows)


def _progress(run: FoundRun) -> str:
    """A killed run's summary is older than its last row."""
    clock = clock_of(run.summary)
    reached = max(each.get(clock) or 0 for each in (run.summary, *run.rows))
    return f"{reached:,} {LABELS[clock].lower()}" * run.began


def diagnoses(groups: Sequence[Seeds]) -> Table:
    rows = []
    for group in groups:
        found = [(run, each) for run in group.finished for each in run.summary.get("diagnosis", ())]
        for cases in grouped(found, lambda case: case[1]["code"]).values():
            numbers = ",".join(str(run.summary["seed"]) for run, _ in cases)
            seeds = f"{len(cases)} of {len(group.finished)} (seed={numbers})"
            rows.append([group.task, group.label, seeds, cases[0][1]["message"]])
    return Table(["Task", "Setting", "Runs", "Diagnosis, of the first"], rows)


def _status(run: FoundRun) -> str:
    # A process that is killed cannot say so.
    return "running or killed" if run.summary["status"] == "running" else str(run.summary["status"])


def _named(groups: Sequence[Seeds]) -> str:
    names = [f"{group.label} on {group.task}" for group in groups[:MOST_NAMED]]
    return "; ".join(names + [f"{len(groups) - MOST_NAMED} more"] * (len(groups) > MOST_NAMED))
