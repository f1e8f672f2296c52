import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import data_equivalence

import imitation
from imitation.data.restoring import restored
from imitation.data.spaces import Spaces
from imitation.runs.folder import RunFolder
from tests.any_space import Drawn
from tests.resuming import resumed_exactly
from tests.support import ROOT, build, finish, imitate, rows_of, summary_of, trained

SMALL = ["agent=dagger", "env.num_envs=2", "agent.round_steps=32", "agent.updates_per_step=0.1"]
SMALL += ["policy.hidden_sizes=[16]", "steps=128", "agent.expert_steps=64"]
SMALL += ["agent.demo_updates=0"]
PENDULUM = [*SMALL, "env=pendulum", "expert=tests.agents.test_dagger:brake"]
PLAIN = ["agent.action_noise=0", "agent.rescue_error=null"]


def brake(observation):
    return -0.2 * observation[2:]


def lean(observation):
    return int(observation[2] + 0.5 * observation[3] + 0.05 * observation[1] > 0)


def when_fast(observation):
    return brake(observation) if abs(observation[2]) > 2 else None


def never(observation):
    return None


def torques(rows):
    """Those that were played, which Pendulum's dynamics give away."""
    change = rows.next_observations[:, 2] - rows.observations[:, 2]
    return (change / 0.05 - 15 * rows.observations[:, 1]) / 3


def test_a_stored_label_is_the_experts_action_though_the_learner_acted():
    rows = trained(*PENDULUM, *PLAIN, "agent.expert_steps=0").replay.all()
    assert torch.allclose(rows.actions, -0.1 * rows.observations[:, 2:])  # Torques reach 2.
    assert rows.actions.abs().max() > 0.2
    assert (
        torques(rows)[:32].abs().max() < 0.05 < rows.actions[:32].abs().max()
    )  # It starts near 0.


def test_the_expert_plays_at_first_and_then_hands_over():
    agent = build(*PENDULUM, *PLAIN).agent
    assert [agent.expert_share(steps) for steps in (0, 16, 64, 1000)] == [1, 0.75, 0, 0]
    states = torch.tensor([[1.0, 0, 5]]).repeat(2000, 1)
    for steps, share in ((0, 1), (16, 0.75), (64, 0)):
        led = torch.isclose(agent.act(states, steps), torch.tensor(-0.5)).float().mean()
        assert led == pytest.approx(share, abs=0.03)


def test_the_expert_rescues_a_policy_that_is_far_off_and_what_is_played_has_noise():
    states = torch.tensor([[1.0, 0, 1], [1.0, 0, 5]]).repeat(2000, 1)  # Labels of -0.1 and -0.5.
    played = build(*PENDULUM).agent.act(states, env_steps=1000).view(-1, 2)
    assert played.mean(dim=0).tolist() == pytest.approx([0, -0.5], abs=0.02)
    assert played.std(dim=0).tolist() == pytest.approx([0.15, 0.15], abs=0.02)


def test_it_first_clones_the_demonstrations():
    losses = []
    for updates in (0, 100):
        (run := build(*PENDULUM, f"agent.demo_updates={updates}")).pretrain()
        losses.append(run.agent.final_policy.cloning_loss(*next(run.agent.shown.blocks()), "mse"))
    assert losses[1] < 0.9 * losses[0]


def test_a_supervisors_actions_are_played_and_no_others_are_cloned():
    task = ["env=gym", "env.id=Pendulum-v1", f"expert={__name__}:when_fast", "agent.expert_steps=0"]
    run = resumed_exactly(*SMALL, *task)
    rows = run.replay.all()
    is_fast = rows.observations[:, 2].abs() > 2
    assert 0 < is_fast.sum() < len(is_fast)
    assert torch.allclose(torques(rows)[is_fast], 2 * rows.actions[is_fast, 0], atol=1e-3)

    run, cloned = build(*SMALL, *task), []
    run.agent.clone = lambda observations, *_: cloned.append(observations) or 0.0
    finish(run)
    assert (torch.cat(cloned)[:, 2].abs() > 2).all()


def test_a_function_follows_one_env_and_one_that_never_answers_is_told(capsys):
    task = ["agent=dagger", "env=gym", "env.id=CartPole-v1", f"expert={__name__}:never"]
    task += ["schedule.evaluate_every=1e9", "schedule.final_episodes=1", "compile=false"]
    assert imitate("train", *task, "steps=256", "hydra.run.dir=run") == 0
    assert imitate("train", "resume=run", "steps=1024") == 0
    assert "has not stepped in once in 1024 steps" in capsys.readouterr().out
    assert RunFolder("run").read_config()["env"]["num_envs"] == 1
    assert rows_of("run")[-1]["agent/expert_share"] == 0


def test_memory_is_bounded_and_batches_mix_in_the_demonstrations():
    run = trained(*PENDULUM, "agent.replay_size=50", "demos.episodes=1", "agent.batch_size=4000")
    assert len(run.replay) == 50
    observations, _ = run.agent.batch(run.replay, run.replay.newest())
    labelled = (observations[:, None] == run.replay.all().observations).all(-1).any(-1)
    assert labelled.float().mean() == pytest.approx(50 / 250, abs=0.03)


def test_it_resumes_exactly():
    resumed_exactly(*PENDULUM, "agent.replay_size=50", "agent.average_rate=0.5")


@pytest.mark.parametrize("draw", range(30))
def test_an_expert_sees_observations_as_the_env_gave_them(draw):
    env = Drawn(draw)
    spaces = Spaces(env.observation_space, env.action_space)
    given = [env.reset(seed=seed)[0] for seed in range(3)]
    rows = spaces.observations.encode(spaces.observations.stack(given))
    for seen, original in zip(restored(spaces, rows), given, strict=True):
        assert env.observation_space.contains(seen)
        assert data_equivalence(comparable(seen), comparable(original))


def comparable(value):
    if isinstance(value, dict):
        return {key: comparable(part) for key, part in value.items()}
    return tuple(map(comparable, value)) if isinstance(value, tuple) else np.asarray(value)


def test_it_learns_from_a_function_without_any_demonstration():
    task = ["train", "agent=dagger", "env=gym", "env.id=CartPole-v1", "steps=2048"]
    task += ["expert=tests.agents.test_dagger:lean", "schedule.final_episodes=3"]
    task += ["agent.updates_per_step=0.5"]
    assert imitate(*task, "schedule.evaluate_every=1e9", "hydra.run.dir=run") == 0
    rows = rows_of("run")
    assert rows[0]["eval/return_mean"] < 100 and summary_of("run")["return_mean"] > 450
    assert rows[-1]["agent/labels"] == 2048
    assert imitation.load_run("run").reward is None


def test_it_needs_an_expert_and_other_agents_refuse_one(capsys):
    assert imitate("train", *SMALL, "env=pendulum") == 1
    assert "needs an expert to ask. Use expert=RUN" in capsys.readouterr().err
    expert = f"expert={ROOT}/scripts/experts/pendulum.safetensors"
    short = ["agent.updates=2", "schedule.final_episodes=1"]
    assert imitate("train", "env=pendulum", "agent=bc", expert, *short) == 1
    assert "bc asks no expert" in capsys.readouterr().err
