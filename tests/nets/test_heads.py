"""Worked numbers for chunks, mixtures, flow and diffusion."""

import math
from types import SimpleNamespace

import pytest
import torch
from pytest import approx

from imitation import ImitationError
from imitation.nets.heads import LEAST_STD, Diffusion, Flow, Mixture, scales
from imitation.nets.targets import Targets
from imitation.nets.windows import Window

NOTHING, ONE = torch.zeros(1, 0), torch.ones(1, 1)


def drawing(noise, share):
    return SimpleNamespace(normal=lambda _: noise * ONE, uniform=lambda _: share * ONE)


def test_the_oldest_prediction_weighs_most_in_an_ensemble():
    window, plan, taken = Window(chunk=3, ensemble=0.1), torch.zeros(1, 3, 1), []
    for age, value in enumerate([1.0, 2.0, 4.0, 4.0]):
        plan = window.merged(plan, torch.full((1, 3, 1), value), age * ONE)
        taken.append(plan[0, 0].item())
        plan = plan.roll(-1, dims=1)
    weights = [1, math.exp(-0.1), math.exp(-0.2)]
    last = (2 + 4 * weights[1] + 4 * weights[2]) / sum(weights)
    assert taken == approx([1, (1 + 2 * weights[1]) / sum(weights[:2]), 2.234054, last])


@pytest.mark.parametrize("keys", [{"execute": 5}, {"execute": 2, "ensemble": 0.0}])
def test_what_cannot_be_executed_is_refused(keys):
    with pytest.raises(ImitationError, match=r"policy\.execute"):
        Window(chunk=4, **keys)


def test_a_mixture_is_fitted_by_likelihood_and_acts_with_one_components_mean():
    spread = math.log(math.expm1(0.5 - LEAST_STD))
    mixture = Mixture(lambda _: torch.tensor([[0, -1, spread, 0, 1, spread]]), components=2)
    assert mixture.loss(NOTHING, ONE, None).item() == approx(0.918603, abs=1e-5)
    assert [mixture.predict(NOTHING, noise * ONE).item() for noise in (-0.1, 0.1)] == [-1, 1]


def test_flow_regresses_the_straight_path_and_eulers_steps_end_on_a_lone_point():
    flow, seen = Flow(None, size=1, sampling_steps=10), []
    flow.field = lambda _, points, times: seen.append(points.item()) or 0 * points
    assert (flow.loss(NOTHING, ONE, drawing(-1, 0.25)).item(), seen) == (2**2, [-0.5])
    flow.field = lambda _, points, times: (3 - points) / (1 - times)
    assert flow.predict(NOTHING, -0.7 * ONE).item() == approx(3)


def test_diffusion_follows_the_cosine_schedule_and_ddim_ends_on_a_lone_point():
    assert scales(0.5 * ONE)[0].item() ** 2 == approx(0.493844, abs=1e-6)
    diffusion, seen = Diffusion(None, size=1, sampling_steps=10), []
    diffusion.field = lambda _, points, levels: seen.append(points.item()) or 0 * points
    loss = diffusion.loss(NOTHING, ONE, drawing(0.5, 0.495)).item()
    assert seen == approx([1.058463]) and loss == approx((0.5 * 0.702740 - 0.711447) ** 2, abs=1e-5)

    def exact(_, points, levels):
        signal, spread = scales(levels)
        return (signal * points - 3) / spread

    diffusion.field = exact
    assert diffusion.predict(NOTHING, -0.7 * ONE).item() == approx(3, abs=1e-4)


def test_only_an_action_that_follows_an_observed_position_is_made_relative_to_it():
    generator = torch.Generator().manual_seed(0)
    numbers, moves = (torch.randn(2000, 2, generator=generator) for _ in range(2))
    chunks = torch.stack([0.5 * numbers[:, 1] + 0.05 * moves[:, 0], moves[:, 1] + numbers[:, 0]], 1)
    (targets := Targets(2, 1, 2)).fit(numbers, chunks[:, None])
    assert targets.slopes.flatten() == approx([0, 0, 0.5, 0], abs=0.01)
    assert targets.spread[0] == approx([0.05, 2**0.5], rel=0.05)
    flat = targets.of(numbers, chunks[:, None])
    torch.testing.assert_close(targets.chunks(numbers, flat)[:, 0], chunks)


def test_each_place_in_a_chunk_has_its_own_unit():
    chunks = torch.tensor([[[-1.0], [2]], [[1], [8]]])
    (targets := Targets(0, 2, 1)).fit(numbers := torch.zeros(2, 0), chunks)
    assert targets.of(numbers, chunks).tolist() == [[-1, -1], [1, 1]]
