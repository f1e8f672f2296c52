from dataclasses import replace

import numpy as np
import pytest
import torch
from gymnasium.spaces import Box
from pytest import approx

import imitation
from imitation.data.spaces import Spaces
from imitation.rewards.ot import CouplingReward, sinkhorn
from tests.resuming import resumed_exactly
from tests.support import build, tiny, trained, transitions


def test_the_plan():
    costs = np.array([[0.0, 1], [1, 0]])
    plan, _ = sinkhorn(costs, 0.5, 100)
    assert np.diag(plan) == approx(0.440399, abs=1e-5)
    assert (costs * plan).sum(axis=1) == approx(0.059601, abs=1e-5)


@pytest.mark.parametrize(("scale", "tolerance"), [(0.1, 1e-4), (1, 0.1), (1e6, 1)])
def test_a_plan_moves_all_mass_however_large_the_costs(scale, tolerance):
    plan, _ = sinkhorn(scale * np.random.default_rng(0).random((30, 7)), 0.01, 100)
    assert plan.sum(axis=1) == approx(1 / 30)
    assert plan.sum(axis=0) == approx(1 / 7, rel=tolerance)


def distances(states, demonstrations, credit="marginal", expert_terminates=False):
    line, times = Box(-9, 9, (1,)), [[*range(len(each))] for each in demonstrations]
    keys = expert_terminates, 0.01, 300, 1.0, credit
    function = CouplingReward(Spaces(line, line), "state", times, *keys)
    function.points[:, 0] = torch.tensor(np.concatenate(demonstrations))
    steps = transitions((len(states),), observations=np.array(states)[:, None])
    return function.annotate_episode(steps)["distance"].tolist()


def test_standing_still_on_a_demonstration_costs_as_it_would_not_by_the_nearest_state():
    assert distances([0, 1, 2], [[0, 1, 2]]) == approx([0, 0, 0], abs=1e-5)
    assert distances([0, 0, 0], [[0, 1, 2]]) == approx([1, 1, 1], abs=1e-5)


def test_a_step_towards_the_far_points_gains_by_its_margin_and_loses_by_the_plan():
    assert distances([0, 1], [[0.5, 4]], "plan") == approx([0.5, 3], abs=0.01)
    stays, ventures = distances([0, 1], [[0.5, 4]], "marginal")
    assert stays > ventures and (stays + ventures) / 2 == approx(1.75, abs=0.01)
    assert distances([0, 1], [[2, 4]], "marginal") == approx([3, 2], abs=0.05)


def test_a_short_episode_is_held_to_the_whole_way_only_if_the_expert_ends_on_purpose():
    assert distances([0], [[0, 2]]) == approx([0])
    assert distances([0], [[0, 2]], expert_terminates=True) == approx([1])


def test_the_cheapest_demonstration_counts_though_another_has_nearer_points():
    assert distances([0, 0], [[0, 4], [1, 1], [3, 3]]) == approx([1, 1])


def test_an_episodes_estimates_are_replaced_when_it_ends():
    run = trained(*tiny("sac", "ot", "cartpole"))
    coupling, ended = run.reward_model.coupling, 0
    for env in range(2):
        positions = run.replay.newest()[env::2]
        ends = np.flatnonzero(run.replay[positions].ended) + 1
        for episode in map(run.replay.__getitem__, np.split(positions, ends)[:-1]):
            wanted = coupling.annotate_episode(episode)["distance"]
            assert torch.equal(episode.notes["distance"], wanted)
            assert torch.allclose(run.reward_model.reward(episode), (-wanted / 0.35).exp())
            ended += 1
    assert ended > 4 and run.reward_model.detour > 0


def test_it_reads_no_action_and_resumes_exactly():
    coupling = resumed_exactly(*tiny("sac", "ot", "cartpole")).reward_model.coupling
    shown = build(*tiny("sac", "ot", "cartpole")).demos.all()
    assert torch.equal(coupling.costs(shown), coupling.costs(replace(shown, actions=None)))


def test_an_on_policy_agent_is_refused():
    with pytest.raises(imitation.ImitationError, match="Use agent=sac"):
        build(*tiny("ppo", "ot"))
