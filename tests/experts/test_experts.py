"""imitate record, from each kind of expert. The zips are Stable-Baselines3's own."""

import base64
import json
import os
import pickle
import sys
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete
from sb3_contrib import QRDQN, TQC
from stable_baselines3 import A2C, DDPG, DQN, PPO, SAC, TD3
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import imitation
from imitation.envs import Environment
from imitation.experts.opening import open_expert
from tests.support import imitate

LOPSIDED = Box(np.float32([2, -30]), np.float32([3, -10]))
NESTED = Dict([("z", Box(-4, 9, (2,))), ("goal", Discrete(3)), ("a", Box(-1, 1, (2, 2)))])
PLAIN = Box(-4, 9, (3,))


class Random(gym.Env):
    def __init__(self, observations=PLAIN, actions=LOPSIDED):
        self.observation_space, self.action_space = observations, actions

    def reset(self, *, seed=None, options=None):
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), 0.0, False, False, {}


def saved(algorithm, make, name="model.zip", statistics=None, normalize=None, **options):
    """Returns what the model does in the env."""
    envs = DummyVecEnv([make])
    envs = VecNormalize(envs, clip_obs=1.2, **(normalize or {})) if statistics else envs
    short = {"n_steps": 16} if algorithm in (PPO, A2C) else {"buffer_size": 99}
    short |= {"batch_size": 16, "n_epochs": 1} if algorithm is PPO else {}
    policy = "MultiInputPolicy" if isinstance(envs.observation_space, Dict) else "MlpPolicy"
    model = algorithm(policy, envs, seed=0, device="cpu", **short, **options).learn(16)
    for weights in model.policy.parameters():  # So that the actions differ.
        weights.data.normal_(0, 1.5 / weights.shape[-1] ** 0.5 if weights.ndim > 1 else 0.1)
    model.save(name)
    if statistics:
        Path(statistics).parent.mkdir(exist_ok=True)
        envs.save(statistics)
    return lambda o: model.predict(envs.normalize_obs(o) if statistics else o, deterministic=True)[
        0
    ]


def architecture(**options):
    return {"policy_kwargs": options}


MODELS = {
    "ppo": (PPO, PLAIN, Box(-1, 0.5, (2,)), {}),
    "ppo, sde": (PPO, PLAIN, LOPSIDED, {"use_sde": True} | architecture(squash_output=True)),
    "ppo, several choices": (PPO, MultiDiscrete([3, 4]), MultiDiscrete([3, 2]), {}),
    "ppo, bits": (PPO, MultiBinary(4), MultiBinary(3), architecture(net_arch=[])),
    "a2c": (A2C, Discrete(9), Discrete(3), architecture(net_arch={"pi": [9] * 7, "vf": [5]})),
    "sac": (SAC, PLAIN, LOPSIDED, architecture(activation_fn=torch.nn.ELU)),
    "sac, sde": (SAC, PLAIN, LOPSIDED, {"use_sde": True} | architecture(clip_mean=0.9)),
    "td3": (TD3, Box(-1, 1, (2, 3)), LOPSIDED, {}),
    "ddpg": (DDPG, PLAIN, LOPSIDED, architecture(activation_fn=torch.nn.Tanh)),
    "dqn": (DQN, PLAIN, Discrete(5), {}),
    "tqc, nested": (TQC, NESTED, LOPSIDED, {"normalize": {"norm_obs_keys": ["z"]}}),
}


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("case", MODELS)
def test_a_zip_acts_as_stable_baselines_does(case, normalized):
    algorithm, observations, actions, options = MODELS[case]
    if not isinstance(observations, Box | Dict):
        options = options | {"normalize": {"norm_obs": False}}

    def make():
        return gym.wrappers.TimeLimit(Random(observations, actions), 9)

    predict = saved(algorithm, make, statistics=normalized and "vecnormalize.pkl", **options)
    expert = open_expert("model.zip", Environment("random", function=make))
    observations.seed(0)
    shown = [observations.sample() for _ in range(40)]
    expected = np.array([predict(each) for each in shown])
    assert expert(shown) == pytest.approx(expected, abs=1e-4)
    assert all(map(actions.contains, expert(shown)))
    assert len(np.unique(expected, axis=0)) > 1 or case == "a2c"


def pendulum():
    return gym.make("Pendulum-v1")


RECORD = ["record", "env=pendulum", "episodes=1", "out=demos.npz", "overwrite=true"]


@pytest.mark.parametrize(
    ("name", "statistics"),
    [
        ("Pendulum-v1.zip", "Pendulum-v1/vecnormalize.pkl"),  # RL Zoo
        ("rl_model_16_steps.zip", "rl_model_vecnormalize_16_steps.pkl"),  # CheckpointCallback
    ],
)
def test_each_model_of_a_folder_is_recorded_with_its_own_statistics(capsys, name, statistics):
    models = {"other.zip": saved(SAC, pendulum, "other.zip", "other_vecnormalize.pkl")}
    models[name] = saved(SAC, pendulum, name, statistics)
    for model, predict in models.items():
        assert imitate(*RECORD, f"expert={model}") == 0
        (episode,) = imitation.load_demos("demos.npz")
        assert episode.actions == pytest.approx(predict(episode.observations), abs=1e-4)
    assert f"{name} with {statistics}" in capsys.readouterr().out


def refusal(capsys, *arguments):
    assert imitate(*arguments) == 1 and not Path("demos.npz").exists()
    return capsys.readouterr().err


def test_missing_or_doubtful_statistics_are_asked_for(capsys):
    saved(PPO, pendulum, "ppo.zip", "elsewhere/stats.pkl")
    assert "trained under VecNormalize" in refusal(capsys, *RECORD, "expert=ppo.zip")
    saved(SAC, pendulum, "sac.zip", "vecnormalize.pkl")
    assert "may hold the statistics" in refusal(capsys, *RECORD, "expert=sac.zip")
    assert imitate(*RECORD, "expert=ppo.zip", "vecnormalize=elsewhere/stats.pkl") == 0
    assert imitate(*RECORD, "expert=sac.zip", "vecnormalize=none") == 0


@pytest.mark.parametrize(
    ("algorithm", "env"),
    [(PPO, "Pendulum-v1"), (SAC, "Pendulum-v1"), (TD3, "Hopper-v5"), (DQN, "CartPole-v1")],
)
def test_a_zip_whose_statistics_are_elsewhere_never_acts_without_them(algorithm, env):
    environment = Environment(env)
    saved(algorithm, lambda: gym.make(env), "plain.zip")
    saved(algorithm, lambda: gym.make(env), "scaled.zip", "elsewhere/stats.pkl")
    for name in ("plain", "scaled"):
        algorithm.load(name, gym.make(env)).save(f"{name}_again.zip")
    for name in ["plain.zip", *["plain_again.zip"] * (algorithm is PPO)]:
        assert open_expert(name, environment).statistics == {}
    for name in ("scaled.zip", "scaled_again.zip"):
        with pytest.raises(imitation.ImitationError, match="trained under VecNormalize"):
            open_expert(name, environment)
        assert open_expert(name, environment, "elsewhere/stats.pkl").statistics


def test_a_plain_zip_that_was_saved_as_an_episode_ended_is_taken():
    SAC("MlpPolicy", "Pendulum-v1", learning_starts=200, buffer_size=9, seed=0).learn(200).save("a")
    assert open_expert("a.zip", Environment("Pendulum-v1")).statistics == {}


@pytest.mark.parametrize(
    ("algorithm", "make", "phrase"),
    [
        (
            DQN,
            lambda: gym.make("CartPole-v1"),
            "reads 4 numbers of an observation, but the env gives 3",
        ),
        (
            SAC,
            lambda: gym.wrappers.RescaleAction(pendulum(), np.float32(-1), np.float32(1)),
            "has actions with",
        ),
        (QRDQN, lambda: gym.make("CartPole-v1"), "not a plain MLP policy"),
    ],
)
def test_a_zip_that_does_not_fit_is_refused(capsys, algorithm, make, phrase):
    saved(algorithm, make)
    assert phrase in refusal(capsys, *RECORD, "expert=model.zip")


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


@pytest.mark.parametrize("place", ["data", "policy.pth", "statistics"])
def test_no_code_runs_from_the_files(capsys, place):
    saved(PPO, pendulum, statistics="vecnormalize.pkl")
    with zipfile.ZipFile("model.zip") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    data, trap = json.loads(members["data"]), pickle.dumps(Trap(), 2)
    for value in data.values() if place == "data" else ():
        if isinstance(value, dict) and ":serialized:" in value:
            value[":serialized:"] = base64.b64encode(trap).decode()
    members |= {"data": json.dumps(data)} | ({place: trap} if place == "policy.pth" else {})
    if place == "statistics":
        Path("vecnormalize.pkl").write_bytes(trap)
    with zipfile.ZipFile("model.zip", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    assert "Cannot read" in refusal(capsys, *RECORD, "expert=model.zip")
    assert not Path("sprung").exists()


CONTROLLERS = """
def damp(observation):
    torque, observation[:] = -3 * observation[2], 0
    return float(torque)
def broken(observation):
    return 1 / 0
def with_state(observation):
    return [0.0], None
def halfway(observation):
    return 0.5
"""


@pytest.fixture
def _controllers(monkeypatch):
    Path("controllers.py").write_text(CONTROLLERS)
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield
    sys.modules.pop("controllers", None)


@pytest.mark.usefixtures("_controllers")
def test_a_function_is_recorded_with_the_actions_that_the_env_took():
    arguments = ["env.id=Pendulum-v1", "+env.kwargs.max_episode_steps=30", "out=demos.npz"]
    assert imitate("record", "expert=controllers:damp", *arguments, "episodes=2") == 0
    for episode in (episodes := imitation.load_demos("demos.npz")):
        assert episode.actions == pytest.approx((-3 * episode.observations[:, 2:]).clip(-2, 2))
    assert [len(episode) for episode in episodes] == [30, 30] and episode.observations.all()


def test_a_run_is_an_expert_in_its_own_env_or_another(pendulum_run):
    ways = [f"run={pendulum_run}", f"expert={pendulum_run}"]
    ways += [
        f"expert={pendulum_run} env=pendulum",
        f"run={pendulum_run} env=pendulum +env.kwargs.g=2",
    ]
    for index, way in enumerate(ways):
        assert imitate("record", *way.split(), "episodes=1", f"out={index}.npz") == 0
    first, *others = (imitation.load_demos(f"{index}.npz")[0].observations for index in range(4))
    assert [np.array_equal(first, each) for each in others] == [True, True, False]


@pytest.mark.usefixtures("_controllers")
@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("env=pendulum", "Give one of expert= and run="),
        ("expert=controllers:damp", "env= is missing"),
        ("env=pendulm expert=scripted", "Did you mean pendulum?"),
        ("env=pendulum expret=scripted", "Did you mean expert?"),
        ("env=pendulum expert=scripted", "has no scripted expert"),
        ("env=pendulum env.task=push-v3 expert=scripted", "does not apply to Pendulum-v1"),
        ("env=pendulum expert=nobody", "There is no expert nobody"),
        ("env=pendulum expert=absent.zip", "There is no file absent.zip"),
        ("env=pendulum expert=controllers:dump", "Cannot import the expert"),
        ("env=pendulum expert=controllers:broken", "ZeroDivisionError, at"),
        ("env=pendulum expert=controllers:with_state", "Return just the action"),
        ("env=cartpole expert=controllers:halfway", "returned 0.5"),
        ("env=pendulum expert=controllers:damp at=5", "Leave out at="),
        ("env=cartpole expert={run}", "shape (3,) and actions Box"),
    ],
)
def test_a_mistake_is_explained(capsys, pendulum_run, arguments, phrase):
    words = arguments.format(run=pendulum_run).split()
    assert phrase in refusal(capsys, "record", "out=demos.npz", *words)


def lottery(key="success", chance=0.3):
    """Succeeds, for one step in the middle, if it starts below `chance`."""

    class Lottery(Random):
        def reset(self, *, seed=None, options=None):
            self.start, self.steps = np.random.default_rng(seed).random(3, np.float32), 0
            return self.start, {}

        def step(self, action):
            self.steps += 1
            return self.start, 0.0, False, False, {key: self.steps == 2 and self.start[0] < chance}

    return gym.wrappers.TimeLimit(Lottery(), 4)


def idle(observation):
    return LOPSIDED.low


LOTTERY = ["record", f"env.id={__name__}:lottery", f"expert={__name__}:idle", "out=demos.npz"]


@pytest.mark.parametrize("key", ["success", "is_success"])
def test_only_successful_episodes_are_kept_on_request(capsys, key):
    assert imitate(*LOTTERY, f"+env.kwargs.key={key}", "episodes=60") == 0
    starts = [episode.observations[0, 0] for episode in imitation.load_demos("demos.npz")]
    wins = [start for start in starts if start < 0.3]
    assert f"{len(wins)} of 60 episodes succeeded" in capsys.readouterr().out
    only = ["only_successful=true", "episodes=8", "overwrite=true"]
    assert imitate(*LOTTERY, f"+env.kwargs.key={key}", *only) == 0
    assert [e.observations[0, 0] for e in imitation.load_demos("demos.npz")] == wins[:8]


def test_a_search_for_successes_ends(capsys):
    only = [*LOTTERY, "only_successful=true"]
    assert "None of 200 episodes succeeded." in refusal(capsys, *only, "+env.kwargs.chance=0")
    assert "never had success" in refusal(capsys, *only, "+env.kwargs.key=won")
    assert imitate(*only, "+env.kwargs.chance=0.02") == 0
    assert "fewer than episodes=10" in capsys.readouterr().err
    assert 0 < len(imitation.load_demos("demos.npz")) < 10
