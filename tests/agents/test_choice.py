"""Practice by choosing among a clone's samples."""

from pathlib import Path

import numpy as np
import pytest
import torch

import imitation
from imitation.agents.wrappers.best_of_n import DECIDES, DECISION, NEXT_DECISION, whole_decisions
from imitation.demos.native import save_demos
from imitation.nets import ChoosingPolicy
from imitation.training.evaluation import RolloutWorker
from tests.support import (
    TINY,
    TINY_CHOICE,
    build,
    imitate,
    scripted_episodes,
    summary_of,
    toy,
    trained,
)

FLOW = ["policy=flow", "policy.chunk=8", "policy.sampling_steps=2"]
PENDULUM = ["env=pendulum", "+env.kwargs.max_episode_steps=10", "demos.episodes=2"]
BRIEF = [*PENDULUM, *TINY_CHOICE, *FLOW, "keep=last"]


@pytest.mark.parametrize(
    ("reward", "improves"), [("success", True), ("constant reward_model.value=0", False)]
)
def test_it_learns_which_of_the_demonstrated_ways_succeeds(reward, improves):
    """The demonstrator guesses, and so does its clone. The control is never paid."""
    guesses = np.random.default_rng(0)
    guess = lambda env, _: guesses.choice([-1, 1]) * env.best()  # noqa: E731
    save_demos(Path("guesses.npz"), scripted_episodes("tests.toys:Cue-v0", guess, 100))
    task = [
        *toy("Cue"),
        "demos.path=guesses.npz",
        "demos.select=all",  # Or the wrong guesses would not be cloned.
        "agent=choice",
        *f"reward_model={reward}".split(),
    ]
    task += ["policy=flow", "policy.history=4", "policy.chunk=1", "policy.hidden_sizes=[32]"]
    task += ["policy.sampling_steps=4", "guidance.warm_start_updates=200", "agent.start_steps=256"]
    task += ["agent.batch_size=64", "agent.critic_hidden_sizes=[32]", "compile=false"]
    algorithm = trained(*task, "steps=3000", "keep=last")
    policy, player = algorithm.agent.final_policy, RolloutWorker(algorithm.environment, 0)
    clone, practised = (
        np.mean([episode.outcome.success for episode in player.play(each, 100)])
        for each in (policy.base, policy)
    )
    assert clone < 0.7
    assert practised >= 0.9 if improves else practised < 0.7


def test_a_decision_is_learned_from_only_with_all_of_its_steps():
    """Episodes of ten steps have decisions at 0, 4 and 8, and the last is cut short."""
    algorithm = trained(*BRIEF, "env.num_envs=1", "steps=32")
    replay, rows = algorithm.replay, algorithm.replay.all()
    assert rows.notes[DECIDES].nonzero().ravel().tolist() == [0, 4, 8, 10, 14, 18, 20, 24, 28, 30]
    assert whole_decisions(replay, 4, 100).tolist() == [0, 4, 10, 14, 20, 24]
    assert whole_decisions(replay, 4, 18).tolist() == [14, 20, 24]
    assert torch.equal(rows.notes[NEXT_DECISION][3], rows.notes[DECISION][4])
    base, taken = algorithm.agent.final_policy.base, rows.notes[DECISION][4, -4:]
    chunk = base.as_chunks(rows.observations[4:5], torch.cat([taken, torch.zeros(4)])[None])
    torch.testing.assert_close(chunk[0, :4], rows.actions[4:8])


def test_it_takes_the_sample_that_the_critic_values_most_and_at_first_the_clones_own():
    policy = trained(*BRIEF).agent.final_policy.requires_grad_(False)
    states, memory = torch.rand(5, 3), torch.zeros(5, policy.memory_size)
    noise = torch.randn(5, policy.noise_size, generator=torch.Generator().manual_seed(0))
    proposals = [policy.base.step(states, memory, z)[0] for z in noise.chunk(8, dim=1)]
    policy = ChoosingPolicy(policy.base, 8, [4])
    torch.testing.assert_close(policy.step(states, memory, noise)[0], proposals[0])
    policy.critic.forward = lambda decisions: decisions[:, -4:-3]  # The chunk's first action.
    torch.testing.assert_close(
        policy.step(states, memory, noise)[0], torch.stack(proposals).amax(dim=0)
    )


@pytest.mark.parametrize(
    ("asked", "agent"),
    [
        ([], "choice"),
        (["agent.batch_size=7"], "choice"),
        (["agent=sac"], "sac"),
        (["agent=sac", "agent.residual_scale=1"], "sac"),
    ],
    ids=str,
)
def test_a_clone_that_samples_practises_by_choice_unless_sac_is_asked_for(asked, agent):
    assert imitate("train", *PENDULUM, *TINY["bc"], *FLOW, "hydra.run.dir=clone") == 0
    practice = ["train", *PENDULUM, "steps=16", "schedule.final_episodes=1"]
    assert imitate(*practice, *asked, "init=clone", "hydra.run.dir=first") == 0
    assert imitate(*practice, "init=first", "hydra.run.dir=second") == 0
    assert summary_of("first")["agent"] == summary_of("second")["agent"] == agent
    assert ("batch_size: 7\n" in Path("first/config.yaml").read_text()) == ("=7" in str(asked))


def test_no_key_of_sac_turns_it_into_sac(capsys):
    assert imitate("train", *PENDULUM, *FLOW, "agent.n_step=3") == 1
    assert "add agent=sac" in capsys.readouterr().err


def test_a_second_run_goes_on_with_the_critic_of_the_first(capsys):
    assert imitate("train", *BRIEF, "hydra.run.dir=first") == 0
    again = [each for each in BRIEF if "warm_start" not in each]
    assert imitate("train", *again, "init=first", "hydra.run.dir=second") == 0
    end, start = map(imitation.load_policy, ("first", "second/snapshots/0.safetensors"))
    assert end.critic.last.weight.any()
    torch.testing.assert_close(start.state_dict(), end.state_dict(), atol=0, rtol=0)
    assert imitate("train", *again, "init=first", "agent.critic_hidden_sizes=[8,8]") == 1
    assert "Give agent.critic_hidden_sizes=[16]." in capsys.readouterr().err


def test_a_policy_that_does_not_sample_is_refused(capsys):
    assert imitate("train", *PENDULUM, "agent=choice") == 1
    assert "policy=flow" in capsys.readouterr().err


def test_the_critic_sees_a_state_in_units_of_the_demonstrations_endings():
    policy, speed = build(*BRIEF).agent.final_policy, 2
    policy.aim_at(torch.tensor([[1, 0, 0.0], [1, 0, 3.0]]))
    states = torch.tensor([[1, 0, 1.5], [1, 0, 3], [1, 0, -13.5]])
    expected = torch.tensor([0, 0.440687, -1.499111])  # Half the asinh of 0, 1 and -10.
    torch.testing.assert_close(policy.close_up(states)[:, speed], expected)
