"""What many tests do."""

import hashlib
import json
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch

from imitation import Spaces, load_policy, load_reward
from imitation.cli import main
from imitation.config.composition import compose_config
from imitation.data.buffer import Buffer
from imitation.data.storage import CHECKPOINT
from imitation.data.transitions import Transitions
from imitation.demos.episodes import Episode
from imitation.jobs import build as building
from imitation.runs.settings import by_key
from tests import forking

ROOT = Path(__file__).parents[1]
SUITE = ROOT.parent / "shared" / "demos" / "suite"
CPU = torch.device("cpu")
COMMAND = [sys.executable, "-m", "imitation.cli"]

_SMALL = [
    "env.num_envs=2",
    "policy.hidden_sizes=[16]",
    "schedule.episodes=1",
    "schedule.final_episodes=2",
    "schedule.evaluate_every=256",
]
_LEARNER = [*_SMALL, "steps=512", "agent.batch_size=32", "agent.critic_hidden_sizes=[16]"]
TINY = {
    "sac": [
        *_LEARNER,
        "agent.start_steps=64",
        "agent.random_steps=0",
        "agent.actor_start_updates=0",
        "agent.round_steps=32",
        "agent.updates_per_step=0.125",
        "++guidance.warm_start_updates=10",
    ],
    "ppo": [
        *_LEARNER,
        "agent=ppo",
        "agent.round_steps=128",
        "agent.epochs=2",
        "++guidance.warm_start_updates=10",
    ],
    "bc": [*_SMALL, "agent=bc", "agent.updates=20"],
}
"""Overrides for a run of each agent that takes a fraction of a second."""
TINY_CHOICE = [
    *_LEARNER,
    *("agent=choice", "agent.start_steps=64", "agent.round_steps=32"),
    *("policy=flow", "policy.sampling_steps=2", "++guidance.warm_start_updates=10"),
]


_QUICK_REWARDS = {
    "red": ["updates=5"],
    "csil": ["cloning_updates=3"],
    "pdeil": ["train_every=32"],
    "trex": ["updates=5", "num_members=2", "ranks=[1,3,2]"],
    "drex": [
        "updates=5",
        "num_members=2",
        "cloning_updates=5",
        "noise_levels=2",
        "episodes_per_level=1",
    ],
}
FIRST_REWARD_MODELS = [
    *("gail", "airl", "gcl", "red", "pwil", "pdeil", "sqil", "trex", "drex"),
    *("rnd", "icm", "ngu", "env", "constant"),
]
REWARD_MODELS = [*FIRST_REWARD_MODELS, "gail_proximity", "proximity"]
WITH_A_NETWORK = [
    *("gail", "gail_proximity", "airl", "gcl", "red", "trex", "drex", "preferences"),
    *("rnd", "icm", "ngu"),
]


def tiny(agent, reward_model, env="pendulum"):
    """Overrides for an unguided run of any pair, of a few rounds."""
    overrides = [f"env={env}", f"agent={agent}", f"reward_model={reward_model}", "guidance=none"]
    overrides += [*_SMALL, "agent.batch_size=32", "demos.episodes=3"]
    overrides += ["discriminator.hidden_sizes=[16]"] * (reward_model in WITH_A_NETWORK)
    overrides += [f"reward_model.{key}" for key in _QUICK_REWARDS.get(reward_model, [])]
    overrides += ["env.training_time_limit=200", f"steps={640 if reward_model == 'drex' else 256}"]
    if agent == "ppo":
        return [*overrides, "agent.round_steps=128", "agent.epochs=2"]
    overrides += ["agent.start_steps=32", "agent.updates_per_step=0.0625", "agent.round_steps=64"]
    return overrides if agent == "dqn" else [*overrides, "agent.actor_start_updates=0"]


def case(*values, quick):
    """A test's parameters. Those that add little to the quick ones are left to `make test-all`."""
    return pytest.param(*values, marks=() if quick else pytest.mark.slow)


def toy(name, **kwargs):
    """Overrides that choose an env of tests/toys.py."""
    return [
        "env=gym",
        f"env.id=tests.toys:{name}-v0",
        *(f"+env.kwargs.{key}={value}" for key, value in kwargs.items()),
    ]


def built(*overrides):
    return building.build(compose_config(list(overrides)))


def build(*overrides):
    return built(*overrides).algorithm


def trained(*overrides):
    algorithm = build(*overrides)
    algorithm.pretrain()
    return finish(algorithm)


def finish(algorithm):
    while not algorithm.finished:
        algorithm.round()
    return algorithm


def later_wins(*overrides):
    return list(by_key(overrides).values())


def merged(arguments):
    """Tests build on shared lists of overrides, so here a later key replaces an earlier one."""
    arguments = [str(argument) for argument in arguments]
    if arguments[:1] not in (["train"], ["check"]):
        return arguments
    last = by_key(each for each in arguments if "=" in each)
    return [each for each in arguments if "=" not in each or each in last.values()]


def imitate(*arguments):
    """Run a command in this process, and return its exit code."""
    return main(merged(arguments))


def imitate_in_subprocess(*arguments, **options):
    return forking.run([*COMMAND, *merged(arguments)], capture_output=True, text=True, **options)


def imitate_without_torch(*arguments):
    script = "import sys, imitation.cli; imitation.cli.main(); assert 'torch' not in sys.modules"
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True)


def summary_of(run):
    return json.loads((Path(run) / "summary.json").read_text())


def rows_of(run, timed=True):
    rows = map(json.loads, (Path(run) / "metrics.jsonl").read_text().splitlines())
    return [{k: v for k, v in row.items() if timed or "seconds" not in k} for row in rows]


def bits(state):
    """A digest of nested state, or of anything with a state_dict."""
    if hasattr(state, "state_dict"):
        state = state.state_dict()
    if isinstance(state, dict):
        state = [(key, bits(value)) for key, value in sorted(state.items())]
    elif isinstance(state, list | tuple):
        state = [bits(value) for value in state]
    elif isinstance(state, torch.Tensor):
        state = state.detach().cpu().numpy().tobytes()
    elif isinstance(state, np.ndarray):
        state = state.tobytes()
    return hashlib.sha256(repr(state).encode()).hexdigest()


def outcome(run):
    """All that an unbroken run and a resumed one must share."""
    state = CHECKPOINT.load(Path(run) / "checkpoint.safetensors")["algorithm"]
    files = [load_policy(run), load_reward(run).function]
    return bits([state, *files]), rows_of(run, timed=False), summary_of(run)["return_mean"]


def transitions(shape=None, **columns):
    """Transitions of 1-dimensional spaces, zero in every column that is not given."""
    shape = shape or np.shape(columns["env_rewards"])
    wide = dict.fromkeys(("observations", "actions", "next_observations"), np.zeros((*shape, 1)))
    flags = dict.fromkeys(("terminated", "truncated", "is_demo"), np.zeros(shape))
    values = wide | flags | {"env_rewards": np.zeros(shape)} | columns
    return Transitions.from_columns(
        {k: np.array(v, dtype=bool if k in flags else np.float32) for k, v in values.items()}, CPU
    )


def buffer_of(rollout, capacity=1000):
    buffer = Buffer(capacity, rollout.terminated.shape[1], CPU)
    buffer.add(rollout)
    return buffer


def scripted_episodes(env_id, choose, count, **kwargs):
    """Episodes of `choose(env, observation)`."""
    env, episodes = gym.make(env_id, disable_env_checker=True, **kwargs), []
    for seed in range(count):
        states, actions, rewards = [deepcopy(env.reset(seed=seed)[0])], [], []
        terminated = truncated = False
        while not (terminated or truncated):
            actions.append(choose(env.unwrapped, states[-1]))
            state, reward, terminated, truncated, _ = env.step(actions[-1])
            states.append(deepcopy(state))
            rewards.append(reward)
        states = (
            Spaces(env.observation_space, env.action_space).observations.stack(states)
            if isinstance(env.observation_space, gym.spaces.Dict)
            else np.array(states)
        )
        episodes.append(
            Episode(states[:-1], np.array(actions), np.float32(rewards), states[1:], terminated)
        )
    return episodes
