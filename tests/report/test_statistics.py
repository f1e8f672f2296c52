"""Against scipy, on the same numbers."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from imitation.report.statistics import (
    interquartile_mean,
    performance_profile,
    probability_of_improvement,
    stratified_iqm,
)


def draw(seed, sizes=(5, 8, 11)):
    rng = np.random.default_rng(seed)
    return [rng.normal(rng.random(), 0.3, size).round(1) for size in sizes]  # Rounded, for ties.


def scipy_interval(tasks, statistic):
    """scipy resamples each sample by itself, which is stratification."""
    result = stats.bootstrap(tasks, statistic, method="percentile", rng=np.random.default_rng(1))
    return tuple(result.confidence_interval)


@pytest.mark.parametrize("count", range(1, 14))
def test_the_interquartile_mean(count):
    (values,) = draw(count, [count])
    assert interquartile_mean(values) == approx(stats.trim_mean(values, 0.25))


@pytest.mark.parametrize("seed", range(3))
def test_the_stratified_interval(seed):
    def iqm(*tasks, axis):
        return stats.trim_mean(np.concatenate(tasks, axis), 0.25, axis)

    value, *interval = stratified_iqm(tasks := draw(seed))
    assert value == approx(iqm(*tasks, axis=0))
    assert interval == approx(scipy_interval(tasks, iqm), abs=0.015)


def test_tasks_are_resampled_apart():
    assert stratified_iqm([np.zeros(4), np.ones(4)]) == (0.5, 0.5, 0.5)


@pytest.mark.parametrize("seed", range(3))
def test_the_probability_of_improvement(seed):
    def probability(*samples, axis):
        pairs = zip(samples[:3], samples[3:], strict=True)
        shares = [
            stats.mannwhitneyu(x, y, axis=axis, method="asymptotic")[0]
            / x.shape[axis]
            / y.shape[axis]
            for x, y in pairs
        ]
        return np.mean(shares, axis=0)

    first, second = draw(seed), draw(seed + 9, (4, 9, 6))
    value, *interval = probability_of_improvement(first, second)
    assert value == approx(probability(*first, *second, axis=0))
    assert interval == approx(scipy_interval([*first, *second], probability), abs=0.02)


def test_a_profile_weighs_tasks_alike():
    tasks = [np.array([0.2, 0.6]), np.array([0.1, 0.5, 0.7, 0.9])]
    value, low, high = performance_profile(tasks, np.array([0, 0.5, 0.8, 1]))
    assert value.tolist() == [1, 0.5, 0.125, 0] and (low <= value).all() and (value <= high).all()


def test_one_seed_has_no_interval():
    assert np.isnan(stratified_iqm([np.ones(1), np.arange(5.0)])[1:]).all()
