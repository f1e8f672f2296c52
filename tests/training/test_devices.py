"""Nothing is left on the CPU by accident, and what a device trained opens without it."""

from contextlib import nullcontext
from pathlib import Path

import pytest
import torch

import imitation
from imitation.data.storage import CHECKPOINT
from imitation.demos.native import save_demos
from imitation.training.devices import resolve_device
from imitation.training.repeatability import repeatable
from tests.other_device import DEVICE, other_device
from tests.support import (
    REWARD_MODELS,
    WITH_A_NETWORK,
    bits,
    build,
    finish,
    imitate,
    outcome,
    scripted_episodes,
    tiny,
    trained,
)

SWITCHES = ["reward_model.normalize_returns=true", "discriminator.spectral_norm=true"]
GUIDED = ["guidance=bc", "guidance.warm_start_updates=2", "guidance.observation_noise=0.1"]
PIXELS = ["env=gym", "env.id=tests.any_space:Catch-v0", "policy=cnn", "discriminator=cnn"]
CASES = {
    **{
        f"sac {name}": [*tiny("sac", name), *SWITCHES[: 1 + (name in WITH_A_NETWORK)]]
        for name in REWARD_MODELS
    },
    **{f"{agent} gail+bc": [*tiny(agent, "gail"), *GUIDED] for agent in ("ppo", "td3", "ddpg")},
    **{
        f"{agent} discrete": [*tiny(agent, "gail", "cartpole"), *GUIDED] for agent in ("dqn", "sac")
    },
    "iq": ["env=pendulum", "agent=iq", "agent.updates_per_step=0.1", "schedule.final_episodes=1"],
    "density": tiny("sac", "density"),
    "preferences": [
        *tiny("sac", "preferences"),
        "reward_model.ask_every=32",
        "reward_model.segment_steps=4",
        "reward_model.updates=2",
    ],
    "csil": tiny("sac", "csil"),
    "bco": ["env=pendulum", "agent=bco", "schedule.final_episodes=1"],
    "ot": tiny("sac", "ot", "cartpole"),
    "pdeil discrete": tiny("ppo", "pdeil", "cartpole"),
    "bc": ["env=pendulum", "agent=bc", "agent.updates=3", "schedule.final_episodes=1"],
    "pixels": [*tiny("dqn", "icm"), *PIXELS, "policy.random_shift=1", *SWITCHES],
    "pixels gail+bc": [*tiny("sac", "gail"), *PIXELS, *GUIDED, *SWITCHES, "demos.path=catch.npz"],
}
ONE_OF_A_CLASS = (
    "sac gail_proximity",
    "sac trex",
    "ppo gail+bc",
    "dqn discrete",
    "ot",
    "bc",
    "pixels",
)
BRIEF = ["+env.kwargs.max_episode_steps=9", "schedule.log_every=1000"]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no GPU.")


@pytest.fixture(autouse=True)
def _pixel_demonstrations():
    episodes = scripted_episodes("tests.any_space:Catch-v0", lambda env, _: env.best(), 3)
    save_demos(Path("catch.npz"), episodes)


@pytest.mark.filterwarnings("ignore:.*meta parameter")
@pytest.mark.parametrize("device", [DEVICE, pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize(
    "case",
    [
        each if each in ONE_OF_A_CLASS else pytest.param(each, marks=pytest.mark.long)
        for each in CASES
    ],
)
def test_a_run_trains_and_resumes_on_another_device(case, device):
    budget = "agent.updates" if case == "bc" else "steps"
    overrides = [*CASES[case], *BRIEF, f"{budget}=64", "schedule.checkpoint_every=1000"]
    with other_device() if device == DEVICE else nullcontext():
        assert imitate("train", *overrides, f"device={device}", "hydra.run.dir=run") == 0
        assert imitate("train", "resume=run", f"{budget}=96") == 0
    assert imitation.load_policy("run").normalizer.shift.device.type == "cpu"
    assert imitate("train", "resume=run", "device=cpu", f"{budget}=128") == 0


@needs_gpu
@pytest.mark.parametrize("case", [case for case in CASES if case != "bc"])
@repeatable(threads=1)
def test_a_gpu_repeats_and_resumes_exactly(case):
    overrides = [*CASES[case], *BRIEF, "steps=512", "device=cuda"]
    stopped, restored = build(*overrides), build(*overrides)
    stopped.pretrain()
    while stopped.env_steps < 256:
        stopped.round()
    CHECKPOINT.save(Path("checkpoint"), stopped.state_dict())
    restored.load_state_dict(CHECKPOINT.load(Path("checkpoint")))
    assert bits(finish(restored)) == bits(trained(*overrides))


def test_the_callers_threads_change_no_bit():
    for ambient in (1, 2):
        with repeatable(ambient):
            arguments = [*CASES["pixels gail+bc"], *BRIEF, "steps=64", f"hydra.run.dir={ambient}"]
            assert imitate("train", *arguments) == 0
    assert outcome("1") == outcome("2")


def test_the_stand_in_notices_a_network_that_was_left_behind():
    with other_device():
        algorithm = build(*tiny("sac", "gail"), f"device={DEVICE}")
        algorithm.reward_model.discriminator.body.cpu()
        with pytest.raises(RuntimeError, match="two devices"):
            algorithm.round()


def test_auto_takes_a_gpu_where_there_is_one():
    assert resolve_device("auto").type == ("cuda" if torch.cuda.is_available() else "cpu")
