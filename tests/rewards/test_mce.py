from pathlib import Path

import numpy as np
import pytest
from benchmarks.demonstrators import LAKE, lake_episodes, lake_policy
from pytest import approx

import imitation
from imitation.demos.native import save_demos
from imitation.envs import Environment
from imitation.rewards.mce import Dynamics, discounted, dynamics_of
from tests.resuming import resumed_exactly
from tests.support import build, imitate, rows_of, summary_of, tiny

CHOOSING = {s: {a: [(1.0, a, 0, False)] for a in range(2)} for s in range(2)}
TASK = ["env=gym", f"env.id={LAKE}", "reward_model=mce", "demos.path=lake.npz"]


def visit_distance(policy):
    """From the expert's visits, in total variation over an episode's 100 steps."""
    environment, best = Environment(LAKE), lake_policy()
    dynamics, start = dynamics_of(environment), np.eye(2 * len(best))[0]
    ours, theirs = (
        dynamics.visits(start, np.tile(np.eye(4)[actions], (environment.time_limit, 2, 1)))
        for actions in (policy.act_on_batch(np.arange(len(best))), best)
    )
    return float(np.abs((ours - theirs).mean(axis=0)).sum() / 2)


def test_the_soft_policy_and_its_visits():
    dynamics = Dynamics.of(CHOOSING, 2, 2)
    policies = dynamics.soft_policies(np.array([0, np.log(3), 0, 0]), horizon=2, gamma=1)
    assert policies[:, 0] == approx(np.array([[0.25, 0.75], [0.5, 0.5]]))
    visits = dynamics.visits(np.array([1.0, 0, 0, 0]), policies)
    assert visits == approx(np.array([[1, 0, 0, 0], [0.25, 0.75, 0, 0]]))
    assert discounted(visits, 0.5) == approx([0.75, 0.25, 0, 0])


def test_an_ending_is_never_left_though_the_table_goes_on_from_it():
    dynamics = dynamics_of(Environment("CliffWalking-v1", kwargs={"max_episode_steps": 9}))
    down = np.tile(np.eye(4)[2], (4, 96, 1))
    down[1:] = np.eye(4)[0]
    visits = dynamics.visits(np.eye(96)[35], down)
    assert visits.argmax(axis=1).tolist() == [35, 48 + 47, 48 + 47, 48 + 47]
    assert visits.sum(axis=1) == approx(1)


def test_the_planned_policy_visits_what_the_expert_does_and_an_unfitted_one_does_not():
    save_demos(Path("lake.npz"), lake_episodes(200))
    assert imitate("train", *TASK, "hydra.run.dir=run") == 0
    assert summary_of("run")["env_steps"] == 0
    assert rows_of("run")[-1]["reward/visit_distance"] < 0.05
    assert visit_distance(imitation.load_policy("run")) < 0.05
    assert imitate("train", *TASK, "reward_model.updates=1", "hydra.run.dir=control") == 0
    assert visit_distance(imitation.load_policy("control")) > 0.3
    table = imitation.load_reward("run").function.table
    assert table[1, 15] > table[1, [5, 7, 11, 12]].max()  # The goal, and the holes.


def test_an_agent_may_learn_from_the_reward_instead_and_resumes_exactly():
    save_demos(Path("lake.npz"), lake_episodes(3))
    overrides = [*tiny("dqn", "mce", "gym"), *TASK[1:2], TASK[3], "reward_model.updates=3"]
    run = resumed_exactly(*overrides, "reward_model.plan=false")
    assert run.env_steps == 256 and run.reward_model.function.table.abs().max() > 0


def test_an_env_without_a_sound_table_is_refused():
    with pytest.raises(imitation.ImitationError, match=r"env\.unwrapped\.P, which CartPole-v1"):
        build("env=cartpole", "reward_model=mce")

    def emptied(env):
        env.unwrapped.P[3][1] = [(0.5, 0, 0, False)]
        return env

    with pytest.raises(imitation.ImitationError, match="chances sum to 1"):
        dynamics_of(Environment(LAKE, wrappers=[emptied]))
