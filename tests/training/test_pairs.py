"""Every agent with every reward model."""

from pathlib import Path

import numpy as np
import pytest

import imitation
from imitation.data.storage import CHECKPOINT, POLICY, REWARD
from tests.support import REWARD_MODELS, bits, build, case, finish, imitate, tiny, trained

AGENTS = [
    *[("sac", "pendulum"), ("sac", "cartpole"), ("ppo", "pendulum"), ("ppo", "cartpole")],
    *[("td3", "pendulum"), ("ddpg", "pendulum"), ("dqn", "cartpole")],
]
IMPOSSIBLE = {(agent, method) for agent in ("td3", "ddpg", "dqn") for method in ("airl", "gcl")}
IMPOSSIBLE.add(("ppo", "sqil"))
IMITATING = ["gail", "airl", "gcl", "red", "pwil", "pdeil", "sqil", "trex", "drex"]


@pytest.mark.parametrize(
    ("agent", "env", "method"),
    [
        case(agent, env, method, quick=(row + column) % 3 == 0)
        for row, (agent, env) in enumerate(AGENTS)
        for column, method in enumerate(REWARD_MODELS)
        if (agent, method) not in IMPOSSIBLE
    ],
)
def test_an_allowed_pair_trains_saves_loads_and_resumes_exactly(tmp_path, agent, env, method):
    overrides = [*tiny(agent, method, env), "discriminator.spectral_norm=true"]
    overrides += [
        "reward_model.normalize_returns=true",
        "guidance=bc",
        "guidance.warm_start_updates=2",
    ]
    unbroken, restored = build(*overrides), build(*overrides)
    unbroken.pretrain()
    while len(unbroken.replay) < 128:
        unbroken.round()
    CHECKPOINT.save(tmp_path / "checkpoint", unbroken.state_dict())
    restored.load_state_dict(CHECKPOINT.load(tmp_path / "checkpoint"))
    assert not restored.finished
    assert bits(finish(restored)) == bits(finish(unbroken))

    policy, episode = unbroken.agent.final_policy, unbroken.demonstrations.episodes[0]
    POLICY.save(tmp_path / "policy", policy.pack())
    state = episode.observations[0]
    assert imitation.load_policy(tmp_path / "policy").act(state) == policy.act(state)

    function = unbroken.reward_model.function
    REWARD.save(tmp_path / "reward", function.pack())
    if function.why_not_loadable:
        with pytest.raises(imitation.ImitationError, match="learned none"):
            imitation.load_reward(tmp_path / "reward")
        return
    steps = (episode.observations[:50], episode.actions[:50], episode.next_observations[:50])
    loaded = imitation.load_reward(tmp_path / "reward")
    assert np.isfinite(loaded(*steps)).all()
    assert np.array_equal(loaded(*steps), type(loaded)(function)(*steps))


@pytest.mark.parametrize(
    ("agent", "env", "method"),
    [(a, env, m) for a, env in AGENTS for m in REWARD_MODELS if (a, m) in IMPOSSIBLE]
    + [("dqn", "pendulum", "gail"), ("td3", "cartpole", "gail"), ("ddpg", "cartpole", "env")],
)
def test_an_impossible_pair_is_refused_with_one_that_works(agent, env, method):
    with pytest.raises(imitation.ImitationError, match=r"needs .*\. Use agent=") as refusal:
        build(*tiny(agent, method, env))
    suggested = str(refusal.value).rpartition("agent=")[2].rstrip(".")
    assert build(*tiny(suggested, method, env)).agent.name == suggested


def policy_after(*overrides):
    return bits(list(trained(*overrides).agent.final_policy.parameters()))


@pytest.mark.parametrize("method", IMITATING)
def test_no_imitation_reads_the_envs_reward(method):
    wrappers = "env.wrappers=[{_target_:tests.toys.ScrambledReward,_partial_:true,all_nan:true}]"
    assert policy_after(*tiny("sac", method), wrappers) == policy_after(*tiny("sac", method))


def test_a_saved_reward_teaches_another_agent_unchanged_in_another_env(capsys):
    assert imitate("train", *tiny("sac", "airl"), "hydra.run.dir=first") == 0
    reuse = [*tiny("td3", "saved"), "reward_model.path=first/unshaped_reward.safetensors"]
    assert imitate("train", *reuse, "+env.kwargs.g=5", "hydra.run.dir=second") == 0
    first = imitation.load_reward("first/unshaped_reward.safetensors")
    assert bits(imitation.load_reward("second").function) == bits(first.function)

    Path("first").rename("moved")
    assert imitate("train", "resume=second", "steps=320") == 0
    assert bits(imitation.load_reward("second").function) == bits(first.function)
    Path("moved").rename("first")

    states, actions = np.eye(3), np.ones((3, 1))
    assert np.array_equal(first(states, actions, states), first(states, -actions, -states))
    assert imitate("train", *tiny("sac", "saved", "cartpole"), "reward_model.path=first") == 1
    assert "same spaces" in capsys.readouterr().err
