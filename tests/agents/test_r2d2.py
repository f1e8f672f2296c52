import numpy as np
import pytest
import torch
from pytest import approx

from imitation import Stream
from imitation.agents.r2d2 import family, n_step_returns, priorities, rescaled, unscaled
from imitation.data.sequences import PrioritizedStarts
from imitation.training.evaluation import RolloutWorker
from tests.support import imitate, outcome, toy, trained

SMALL = ["agent=r2d2", "policy.recurrent_size=16", "policy.hidden_sizes=[32]"]
BRIEF = [*SMALL, "agent.start_steps=64", "agent.sequence_steps=6", "agent.burn_in=3"]


def test_worked_numbers():
    assert rescaled(torch.tensor([3.0, -8])) == approx([1.003, -2.008])
    values = torch.tensor([-500, -0.3, 0, 0.01, 7, 1e4])
    assert unscaled(rescaled(values)) == approx(values, rel=1e-4, abs=1e-6)
    errors, is_real = torch.tensor([[1.0, -2, 3, 99]]), torch.tensor([[True, True, True, False]])
    assert priorities(errors, is_real).item() == approx(2.9)


def test_a_return_stops_at_its_sequences_end():
    rewards, values = torch.tensor([1.0, 2, 4, 99]), torch.tensor([99.0, 99, 16, 32, 99])
    arguments = (
        rewards.view(1, -1, 1),
        values.view(1, -1, 1),
        torch.tensor([3]),
        torch.tensor([0.5]),
    )
    assert n_step_returns(*arguments, n=2).flatten()[:3] == approx([6, 12, 20])


def test_the_family_runs_from_no_bonus_and_a_long_horizon_to_all_of_it_and_a_short_one():
    shares, gammas = family(5, 0.999, 0.9)
    assert shares == approx([0, 0.034445, 0.965555, 0.999955, 1], abs=1e-5)
    assert gammas[::2] == approx([0.999, 0.99, 0.9])


def test_sequences_are_drawn_by_priority_and_weighed_against_it():
    starts = PrioritizedStarts(exponent=0.5, importance_exponent=1)
    starts.add(np.arange(3), oldest=1)
    starts.priorities[:] = 1, 9
    places, weights = starts.draw(4000, Stream(0, "test"))
    assert starts.positions[places].mean() == approx(1.75, abs=0.03)
    assert weights == approx(np.where(places, 1 / 3, 1), abs=1e-4)
    starts.add(np.array([3]), oldest=2)
    assert starts.priorities.tolist() == [9, 9]


def test_replay_holds_the_state_that_each_step_was_taken_from():
    algorithm = trained(
        "env=cartpole",
        *SMALL,
        "reward_model=env",
        "steps=400",
        "env.num_envs=1",
        "agent.round_steps=400",
        "policy.normalize_observations=false",
    )
    rows = algorithm.replay.all()
    start = int(rows.ended.nonzero()[0]) + 1
    states = algorithm.agent.policy.summaries(rows.observations[None, start : start + 5])[
        0, :, -16:
    ]
    assert not rows.notes["agent/hidden"][start].any()
    torch.testing.assert_close(rows.notes["agent/hidden"][start + 1 : start + 6], states)


@pytest.mark.parametrize(("agent", "remembers"), [(SMALL, True), (["agent=dqn"], False)], ids=str)
def test_it_names_a_cue_from_eight_steps_ago_and_dqn_does_not(agent, remembers):
    task = [*toy("Cue", delay=8, discrete=True), "reward_model=env", "steps=6000"]
    algorithm = trained(*task, *agent, "agent.updates_per_step=0.05", "agent.learning_rate=3e-3")
    episodes = RolloutWorker(algorithm.environment, 0).play(algorithm.agent.final_policy, 50)
    rate = np.mean([episode.outcome.success for episode in episodes])
    assert rate == 1 if remembers else rate < 0.7


@pytest.mark.parametrize("reward", ["ngu", "gail"])
def test_it_resumes_exactly(reward):
    task = ["train", "env=cartpole", *BRIEF, f"reward_model={reward}", "agent.anneal_to=1"]
    task += ["agent.replay_size=300", "schedule.evaluate_every=1e9", "schedule.final_episodes=1"]
    assert imitate(*task, "steps=512", "hydra.run.dir=unbroken") == 0
    assert imitate(*task, "steps=256", "hydra.run.dir=broken") == 0
    assert imitate("train", "resume=broken", "steps=512") == 0
    assert outcome("broken")[0] == outcome("unbroken")[0]
