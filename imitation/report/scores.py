"""The tables of final results, within each task and across them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from imitation.report.grouping import Seeds, Setting, grouped
from imitation.report.statistics import (
    Estimate,
    deviation,
    interquartile_mean,
    probability_of_improvement,
    stratified_iqm,
)
from imitation.report.tables import Table
from imitation.runs.measures import HIGHER_IS_BETTER, deviation_key

ALL_TASKS = "all tasks"
SAME_SCALE = ("score", "success_rate")
Scores = dict[Setting, list[np.ndarray]]
"""For each setting, its seeds' scores on each task."""
Pairs = dict[tuple[Setting, Setting], Estimate]
"""The probability that a run of the first beats one of the second."""


def pooled(groups: Sequence[Seeds]) -> list[Seeds]:
    """Those whose metric means the same on every task, and is better where it is higher."""
    metrics = HIGHER_IS_BETTER if len({group.task for group in groups}) == 1 else SAME_SCALE
    return [group for group in groups if group.metric in metrics and group.finished]


def across_tasks(groups: Sequence[Seeds]) -> Scores:
    """The settings that have finished on every task that can be pooled, best first."""
    scored = pooled(groups)
    count = len({group.task for group in scored})
    scores = {
        setting: [group.results for group in own]
        for setting, own in grouped(scored, lambda group: group.setting).items()
        if len(own) == count
    }
    return dict(sorted(scores.items(), key=lambda item: -interquartile_mean(np.hstack(item[1]))))


def score_table(groups: Sequence[Seeds], scores: Scores) -> Table:
    rows = []
    for group in groups:
        results, metric = group.results, group.metric.replace("return_mean", "return")
        unfinished = sum(not run.finished for run in group.runs)
        numbers = _numbers([results], results) if len(results) else [np.nan] * 6
        within = [run.summary.get(deviation_key(group.metric)) for run in group.finished]
        spread = np.array(within or [None], float).mean()
        episodes = min(group.episodes, default=None), float(spread)
        rows.append(
            [group.task, group.label, metric, len(results), unfinished, *numbers, *episodes]
        )
    for setting, tasks in scores.items():
        if len(tasks) > 1:
            metric = pooled(groups)[0].metric
            numbers = _numbers(tasks, np.array([seeds.mean() for seeds in tasks]))
            label, seeds = " ".join(setting), sum(map(len, tasks))
            rows.append([ALL_TASKS, label, metric, seeds, None, *numbers, None, None])
    header = ["Task", "Setting", "Metric", "Seeds", "Unfinished", "Mean", "Median", "IQM"]
    return Table([*header, "IQM low", "IQM high", "Std", "Episodes", "Episode std"], rows)


def _numbers(tasks: list[np.ndarray], values: np.ndarray) -> list[float]:
    centres = values.mean(), np.median(values), *stratified_iqm(tasks)
    return [*map(float, centres), float(deviation(tasks))]


def improvements(scores: Scores) -> Pairs:
    pairs = combinations(scores, 2)
    return {(a, b): probability_of_improvement(scores[a], scores[b]) for a, b in pairs}


def improvement_table(pairs: Pairs) -> Table:
    rows = [[*map(" ".join, pair), *map(float, estimate)] for pair, estimate in pairs.items()]
    return Table(["Setting", "Over", "Probability", "Low", "High"], rows)
