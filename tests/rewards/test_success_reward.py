from pathlib import Path

import torch

from imitation.demos.native import save_demos
from tests.support import TINY, build, finish, scripted_episodes, toy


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
