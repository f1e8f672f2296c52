import numpy as np
import pytest
import torch

from imitation.data.storage import CHECKPOINT
from imitation.demos.native import save_demos
from tests.support import TINY, bits, build, finish, scripted_episodes, trained

EVERYTHING_WITH_STATE = [
    *("discriminator.spectral_norm=true", "reward_model.normalize_returns=true"),
    *("reward_model.held_out_share=0.1", "agent.anneal_to=0.1", "agent.average_rate=0.1"),
]


@pytest.mark.parametrize("env", ["hopper", "cartpole"])
@pytest.mark.parametrize(
    "overrides",
    [
        [*TINY["sac"], *EVERYTHING_WITH_STATE, "agent.learn_temperature=true"],
        [*TINY["sac"], "guidance=none", "guidance.warm_start_updates=0", "agent.replay_size=100"],
        [*TINY["ppo"], *EVERYTHING_WITH_STATE],
        [*TINY["ppo"], "reward_model=env", "guidance.warm_start_updates=0"],
    ],
    ids=["sac", "unguided sac", "ppo", "plain ppo"],
)
def test_a_restored_algorithm_ends_with_the_same_bits(tmp_path, env, overrides):
    unbroken = build(f"env={env}", *overrides)
    unbroken.pretrain()
    while unbroken.env_steps < 256:
        unbroken.round()
    CHECKPOINT.save(tmp_path / "checkpoint", unbroken.state_dict())
    restored = build(f"env={env}", *overrides)
    restored.load_state_dict(CHECKPOINT.load(tmp_path / "checkpoint"))
    assert bits(finish(restored)) == bits(finish(unbroken))


@pytest.mark.parametrize("agent", TINY)
def test_a_seed_gives_the_same_bits_and_no_global_generator_is_used(agent):
    results = []
    for noise in (1, 2):
        torch.manual_seed(noise)
        np.random.seed(noise)
        before = bits([torch.get_rng_state(), np.random.get_state()])
        results.append(bits(trained("env=pendulum", *TINY[agent])))
        assert bits([torch.get_rng_state(), np.random.get_state()]) == before
    assert results[0] == results[1]


@pytest.mark.parametrize(
    ("overrides", "method"),
    [
        ([], "gail+proximity+bc"),
        (["agent=ppo"], "gail+proximity+bc"),
        (["guidance=none"], "gail+proximity"),
        (["experiment=gail"], "gail"),
        (["guidance=none", "+guidance.cloning_weight=1"], "gail+proximity+bc"),
        (["reward_model=constant"], "constant+bc"),
        (["reward_model=env"], "env"),
        (["reward_model=env", "guidance=bc"], "env+bc"),
        (["agent=bc"], "bc"),
        (["experiment=rl_toolkit"], "gail"),
    ],
)
def test_a_guided_run_is_never_called_by_the_published_name(overrides, method):
    assert build("env=pendulum", *overrides).method == method


@pytest.mark.parametrize(("steps", "taken"), [("3e2", 300), ("301", 302), ("1", 2)])
def test_a_run_stops_at_its_budget_even_inside_a_round(steps, taken):
    assert trained("env=pendulum", *TINY["ppo"], f"steps={steps}").env_steps == taken


@pytest.mark.parametrize("agent", TINY)
def test_demonstrations_with_fewer_rows_than_a_batch_work(tmp_path, agent):
    save_demos(tmp_path / "few.npz", scripted_episodes("CartPole-v1", lambda env, state: 1, 1))
    overrides = ["env=cartpole", *TINY[agent], "demos.path=few.npz", "demos.stride=4"]
    algorithm = trained(*overrides)
    assert len(algorithm.demos) <= 3
    assert algorithm.agent.policy.act(algorithm.demonstrations.episodes[0].observations[0]) == 1
