from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from imitation.demos.native import save_demos
from tests.support import TINY, build, finish, imitate, rows_of, scripted_episodes, toy, transitions


def test_the_agents_successes_and_the_demonstrations_earn_alike():
    shown = scripted_episodes("tests.toys:Cue-v0", lambda env, _: env.best(), 2)
    save_demos(Path("shown.npz"), shown)
    algorithm = build(*toy("Cue"), "demos.path=shown.npz", "reward_model=success", *TINY["sac"])
    model, demos = algorithm.reward_model, algorithm.demos.all()
    assert model.reward(demos).tolist() == [0, 0, 0, 1] * 2
    rows = finish(algorithm).replay.all()
    assert rows.env_rewards.any() and torch.equal(model.reward(rows), rows.env_rewards)
    assert model.reward(demos).tolist() == [0, 0, 0, 1] * 2
    forever = model.terminal_values(rows)[rows.terminated] * (1 - algorithm.agent.gamma)
    torch.testing.assert_close(forever, rows.env_rewards[rows.terminated])


def test_a_demonstrated_step_must_pay_more_than_the_near_misses():
    """With a shaped reward, whose lowest success was luck."""
    (shown,) = scripted_episodes("tests.toys:Cue-v0", lambda env, _: env.best(), 1)
    save_demos(Path("shown.npz"), [replace(shown, rewards=np.float32([1, 3, 8, 10]))])
    algorithm = build(*toy("Cue"), "demos.path=shown.npz", "reward_model=success")
    model, demos = algorithm.reward_model, algorithm.demos.all()
    for rewards, expected in (
        ([2, 1], [0, 1, 1, 1]),
        ([9, 6], [0, 0, 1, 1]),
        ([9, 12], [0, 0, 0, 1]),
    ):
        steps = transitions((2, 1), env_rewards=np.reshape(rewards, (2, 1)))
        model.observe(replace(steps, notes={"success": torch.tensor([[True], [False]])}))
        assert model.reward(demos).tolist() == expected


def test_demonstrations_without_rewards_serve_a_run_that_does_not_replay_them():
    (shown,) = scripted_episodes("tests.toys:Cue-v0", lambda env, _: env.best(), 1)
    save_demos(Path("shown.npz"), [replace(shown, rewards=None)])
    task = [*toy("Cue"), "demos.path=shown.npz", "reward_model=success", *TINY["sac"]]
    assert imitate("train", *task, "guidance.demo_share=0", "hydra.run.dir=run") == 0
    assert not any("reward/expert_mean" in row for row in rows_of("run"))
