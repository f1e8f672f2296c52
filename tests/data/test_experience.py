import numpy as np
import pytest
import torch
from pytest import approx

from imitation.data.buffer import Buffer
from imitation.data.experience import Experience
from imitation.data.streams import Stream
from tests.support import CPU, buffer_of, transitions


class StoredReward:
    demo_share = 0.0

    def __init__(self, after_termination=0.0):
        self.after_termination, self.factor = after_termination, 1.0

    def reward(self, rows):
        return rows.env_rewards * self.factor

    def terminal_values(self, endings):
        assert endings.terminated.all()
        return torch.full_like(endings.env_rewards, self.after_termination)


def test_a_termination_is_worth_the_absorbing_state_and_a_time_out_bootstraps():
    rollout = transitions(env_rewards=[[0.5, 0.5]], terminated=[[1, 0]], truncated=[[0, 1]])
    reward = StoredReward(after_termination=-1 / (1 - 0.99))
    batch = Experience(buffer_of(rollout), None, reward, 0.99, new_steps=2).rollout()
    assert batch.returns.tolist() == [approx([-98.5, 0.5])]
    assert batch.discounts.tolist() == [approx([0, 0.99])]


@pytest.mark.parametrize("seed", range(10))
def test_n_step_returns_agree_with_a_plain_loop(seed):
    rng = np.random.default_rng(seed)
    steps, envs, n_step, gamma = 30, rng.integers(1, 4), rng.integers(1, 7), 0.9
    rewards = rng.normal(size=(steps, envs))
    terminated, truncated = rng.random((2, steps, envs)) < 0.15
    ids = np.arange(steps * envs).reshape(steps, envs, 1)
    replay = Buffer(20 * envs, envs, CPU)
    for part in np.split(np.arange(steps), 3):
        columns = {"env_rewards": rewards, "terminated": terminated, "truncated": truncated}
        columns |= {"observations": ids, "next_observations": ids + 0.5}
        replay.add(transitions(**{name: values[part] for name, values in columns.items()}))

    experience = Experience(replay, None, StoredReward(7.0), gamma, new_steps=envs)
    for batch in experience.batches(2, 40, Stream(seed, "test"), n_step):
        for row, observation in enumerate(batch.observations):
            first, env = divmod(int(observation), envs)
            total, discount = 0.0, 1.0
            for step in range(first, min(first + n_step, steps)):
                total += discount * rewards[step, env]
                discount *= gamma
                if terminated[step, env]:
                    total, discount = total + discount * 7.0, 0.0
                if terminated[step, env] or truncated[step, env]:
                    break
            assert first >= 10
            assert batch.returns[row].item() == approx(total, abs=1e-5)
            assert batch.discounts[row].item() == approx(discount)
            assert batch.next_observations[row].item() == ids[step, env, 0] + 0.5


def test_every_batch_has_its_share_of_demonstration_rows():
    replay = buffer_of(transitions(env_rewards=[[0.0]]))
    demos = buffer_of(transitions(env_rewards=[[1.0]], is_demo=[[1]]))
    experience = Experience(replay, demos, StoredReward(), 0.9, new_steps=1)
    batches = list(experience.batches(5, 2000, Stream(0, "test"), demo_share=0.25))
    assert [batch.is_demo.sum() for batch in batches] == [500] * 5
    assert all((batch.returns == batch.is_demo).all() for batch in batches)


def test_replay_is_relabelled_when_drawn_and_never_overwritten():
    replay, reward = buffer_of(transitions(env_rewards=[[2.0]])), StoredReward()
    experience = Experience(replay, None, reward, 0.9, new_steps=1)
    reward.factor = 3.0
    assert experience.rollout().returns.item() == 6
    assert replay[replay.newest()].env_rewards.item() == 2
