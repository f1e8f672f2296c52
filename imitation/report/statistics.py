"""Estimates from few seeds, after Agarwal et al. 2021. Scores come as one array of seeds a task."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

RESAMPLES = 2000
Tasks = Sequence[np.ndarray]
Statistic = Literal["iqm", "mean"]


class Estimate(NamedTuple):
    """With a 95% percentile interval, which is NaN if some task has a single seed."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


def interquartile_mean(values: np.ndarray, axis: int = 0) -> np.ndarray:
    """The mean without the lowest and the highest quarter, rounded down."""
    count = values.shape[axis]
    return np.sort(values, axis).take(range(count // 4, count - count // 4), axis).mean(axis)


def stratified_iqm(tasks: Tasks, resamples: int = RESAMPLES) -> Estimate:
    """Over all runs. A seed may also be a whole curve, which gives an estimate at each point."""
    generator = np.random.default_rng(0)
    drawn = [seeds[generator.integers(len(seeds), size=(resamples, len(seeds)))] for seeds in tasks]
    values = interquartile_mean(np.concatenate(drawn, axis=1), axis=1)
    return _estimate(interquartile_mean(np.concatenate(tasks)), values, tasks)


def deviation(tasks: Tasks) -> np.ndarray:
    """Of the mean over tasks, from one seed of each to another. NaN if a task has a single seed."""
    if min(map(len, tasks)) < 2:
        return np.full(tasks[0].shape[1:], np.nan)
    return np.sqrt(np.sum([seeds.var(axis=0, ddof=1) for seeds in tasks], axis=0)) / len(tasks)


def summarized(tasks: Tasks, statistic: Statistic, resamples: int = RESAMPLES) -> Estimate:
    """The IQM with its interval, or the mean with one standard deviation either way."""
    if statistic == "iqm":
        return stratified_iqm(tasks, resamples)
    mean, spread = np.mean([seeds.mean(axis=0) for seeds in tasks], axis=0), deviation(tasks)
    return Estimate(mean, mean - spread, mean + spread)


def performance_profile(tasks: Tasks, thresholds: np.ndarray) -> Estimate:
    """The share of runs that score above each threshold, with every task weighing the same."""
    generator, above = np.random.default_rng(0), [s[:, None] > thresholds for s in tasks]
    values = np.mean([_weights(len(each), generator) @ each for each in above], axis=0)
    return _estimate(np.mean([each.mean(axis=0) for each in above], axis=0), values, tasks)


def probability_of_improvement(first: Tasks, second: Tasks) -> Estimate:
    """That a run of the first beats a run of the second on a random task. A tie counts half."""
    generator = np.random.default_rng(0)
    wins = [(np.sign(x[:, None] - y) + 1) / 2 for x, y in zip(first, second, strict=True)]
    values = [
        ((_weights(len(each), generator) @ each) * _weights(len(each.T), generator)).sum(axis=1)
        for each in wins
    ]
    value = np.mean([each.mean() for each in wins])
    return _estimate(np.asarray(value), np.mean(values, axis=0), [*first, *second])


def _weights(count: int, generator: np.random.Generator) -> np.ndarray:
    """Each seed's share of each resample."""
    return generator.multinomial(count, np.full(count, 1 / count), RESAMPLES) / count


def _estimate(value: np.ndarray, resampled: np.ndarray, tasks: Tasks) -> Estimate:
    low, high = np.percentile(resampled, [2.5, 97.5], axis=0)
    spread = 1 if min(map(len, tasks)) > 1 else np.nan
    return Estimate(value, low * spread, high * spread)
