"""The tables of final results, within each task and across them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from imitation.report.grouping import Seeds, grouped
from imitation.report.statistics import (
    interquartile_mean,
    probability_of_improvement,
    stratified_iqm,
    task_means,
)
from imitation.report.tables import Table

ALL_TASKS = "all tasks"
Scores = dict[str, list[np.ndarray]]
"""For each setting, its seeds' scores on each task."""


def across_tasks(groups: Sequence[Seeds]) -> Scores:
    """The settings that have finished on every task with a score, best first."""
    scored = [group for group in groups if group.metric == "score" and group.finished]
    count = len({group.task for group in scored})
    scores = {
        label: [group.results for group in own]
        for label, own in grouped(scored, lambda group: group.label).items()
        if len(own) == count
    }
    return dict(sorted(scores.items(), key=lambda item: -interquartile_mean(np.hstack(item[1]))))


def score_table(groups: Sequence[Seeds], scores: Scores) -> Table:
    rows = []
    for group in groups:
        results, metric = group.results, group.metric.removesuffix("_mean")
        unfinished = sum(not run.finished for run in group.runs)
        centres = (
            [results.mean(), np.median(results), *stratified_iqm([results])] if len(results) else []
        )
        numbers = [*map(float, centres)] or [np.nan] * 5
        rows.append([group.task, group.label, metric, len(results), unfinished, *numbers])
    for label, tasks in scores.items():
        if len(tasks) > 1:
            means = task_means(tasks)
            numbers = [*map(float, (means.mean(), np.median(means), *stratified_iqm(tasks)))]
            rows.append([ALL_TASKS, label, "score", sum(map(len, tasks)), None, *numbers])
    header = ["Task", "Setting", "Metric", "Seeds", "Unfinished", "Mean", "Median", "IQM"]
    return Table([*header, "IQM low", "IQM high"], rows)


def improvement_table(scores: Scores) -> Table:
    rows = [
        [first, second, *map(float, probability_of_improvement(scores[first], scores[second]))]
        for first, second in combinations(scores, 2)
    ]
    return Table(["Setting", "Over", "Probability", "Low", "High"], rows)
