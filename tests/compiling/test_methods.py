"""Each method's compiled steps against its eager ones, and whole runs on the compiled path."""

import signal
import time
from copy import deepcopy
from pathlib import Path

import pytest
import torch

from imitation.compiling import Compiler, programs
from imitation.compiling.trees import leaves, mapped
from imitation.data.staging import STAGE
from imitation.nets.optimizer import Adam
from tests import forking
from tests.support import (
    COMMAND,
    TINY_CHOICE,
    build,
    finish,
    imitate,
    later_wins,
    outcome,
    summary_of,
    tiny,
    trained,
)

GUIDED = ["guidance=bc", "guidance.warm_start_updates=3", "guidance.observation_noise=0.1"]
SWITCHES = ["discriminator.spectral_norm=true", "discriminator.penalty_center=1"]
LIMITS = ["agent.entropy_weight=0.1", "agent.dual_clip=1.1", "agent.value_clip=0.01"]
LEARNED = ["agent.learn_temperature=true", "agent.num_critics=2"]
ACTOR_CRITIC = "explore update_critics update_actor"
GUIDED_GAIL = [*tiny("sac", "gail"), *GUIDED, *LEARNED]
QUICK = {
    "sac gail+bc": (GUIDED_GAIL, f"{ACTOR_CRITIC} update learn_from"),
}
LONG = {
    "ppo rnd": ([*tiny("ppo", "rnd"), *LIMITS], "explore learn_from learn_from"),
    "sac discrete airl": (tiny("sac", "airl", "cartpole"), f"{ACTOR_CRITIC} learn_from"),
    "iq": (
        ["env=pendulum", "agent=iq", "steps=64", "agent.updates_per_step=0.1"],
        "explore learn_from",
    ),
    "iq discrete": (
        ["env=cartpole", "agent=iq", "agent.online=false", "agent.updates=5"],
        "learn_from",
    ),
    "sac preferences": (
        [
            *tiny("sac", "preferences"),
            "reward_model.ask_every=32",
            "reward_model.segment_steps=4",
            "reward_model.updates=2",
        ],
        f"{ACTOR_CRITIC} learn_from",
    ),
    "sac csil": (tiny("sac", "csil"), f"{ACTOR_CRITIC} fit_clone refine update"),
    "bco": (["env=pendulum", "agent=bco", "steps=32"], "learn_from update"),
    "sac gcl": ([*tiny("sac", "gcl"), *SWITCHES], f"{ACTOR_CRITIC} learn_from"),
    "td3 icm": ([*tiny("td3", "icm"), "agent.random_steps=0"], f"{ACTOR_CRITIC} learn_from"),
    "ddpg drex": (tiny("ddpg", "drex"), f"{ACTOR_CRITIC} update"),
    "dqn ngu": (tiny("dqn", "ngu", "cartpole"), "explore learn_from learn_from"),
    "dqn gail+bc": (
        [*tiny("dqn", "gail", "cartpole"), *GUIDED, "agent.double=false"],
        "explore learn_from learn_from update",
    ),
    "ppo discrete airl": (
        [*tiny("ppo", "airl", "cartpole"), *GUIDED, *SWITCHES, *LIMITS],
        "explore learn_from learn_from update",
    ),
    "flow, practised": (
        [*tiny("sac", "gail"), *GUIDED, "policy=flow", "policy.chunk=4"],
        f"{ACTOR_CRITIC} update learn_from",
    ),
    "choice": (
        ["env=pendulum", *TINY_CHOICE, "policy.chunk=4"],
        "update learn_from update_critic",
    ),
    **{
        name: (["env=pendulum", "agent=bc", "agent.updates=3", f"policy={name}"], "update")
        for name in ("gmm", "diffusion")
    },
    "bc": (["env=pendulum", "agent=bc", "agent.updates=5", "agent.loss=likelihood"], "update"),
}


def tensors_of(owner):
    parts = [each for each in vars(owner).values() if hasattr(each, "state_dict")]
    state = (
        [owner.state_dict()] if hasattr(owner, "state_dict") else [p.state_dict() for p in parts]
    )
    return [each.detach() for each in leaves(state) if isinstance(each, torch.Tensor)]


def in_eager(step, owner, arguments):
    """What the step returns, its state afterwards, and its stream's. All is then put back."""
    before, position = deepcopy(tensors_of(owner)), owner.stream.state_dict()
    assert STAGE.get() is None
    results = mapped(lambda each: each.detach().clone(), step(owner, *arguments))
    after = deepcopy(tensors_of(owner)), owner.stream.state_dict()
    for tensor, old in zip(tensors_of(owner), before, strict=True):
        tensor.copy_(old)
    owner.stream.load_state_dict(position)
    return results, *after


@pytest.mark.parametrize(
    "case", [*QUICK, *(pytest.param(name, marks=pytest.mark.long) for name in LONG)]
)
def test_a_compiled_step_does_what_the_eager_one_does(case, monkeypatch):
    (overrides, steps), compared, plain_run = (QUICK | LONG)[case], set(), Compiler.run

    def run(compiler, step, owner, arguments):
        for optimizer in (each for each in vars(owner).values() if isinstance(each, Adam)):
            for square in optimizer.squares:  # Or Adam would blow up a gradient's rounding error.
                square.clamp_(min=1e-8)
        expected, state, position = in_eager(step, owner, arguments)
        results = plain_run(compiler, step, owner, arguments)
        torch.testing.assert_close(results, expected, rtol=1e-4, atol=2e-5)
        torch.testing.assert_close(tensors_of(owner), state, rtol=1e-4, atol=2e-6)
        assert owner.stream.state_dict() == position
        compared.add((type(owner), step.__name__))
        return results

    monkeypatch.setattr(Compiler, "run", run)
    algorithm = build(*overrides, "compile=true", "bfloat16=false")
    algorithm.pretrain()
    finish(algorithm)
    assert sorted(name for _, name in compared) == sorted(steps.split())
    assert "eager" not in algorithm.compiler.shapes.values()


def test_rounding_to_bfloat16_is_not_taken_for_a_disagreement_with_eager():
    algorithm = build("env=pendulum", "steps=1200", "keep=last", "compile=true", "bfloat16=true")
    algorithm.pretrain()
    compiler = finish(algorithm).compiler
    assert compiler.bfloat16 and compiler.calls["SAC.update_actor"] > 3
    assert "eager" not in compiler.shapes.values()


def test_a_killed_run_resumes_on_the_same_bits():
    """In new processes, so at other addresses, and the second time from the cache."""
    overrides = [*GUIDED_GAIL, "compile=true", "steps=6400", "schedule.episodes=1"]
    overrides += ["schedule.evaluate_every=3200", "schedule.checkpoint_every=640"]
    overrides = later_wins(*overrides)
    assert imitate("train", *overrides, "hydra.run.dir=whole") == 0
    with forking.Forked([*COMMAND, "train", *overrides, "hydra.run.dir=killed"]) as process:
        while len(list(Path("killed/snapshots").glob("*.safetensors"))) < 3:
            assert process.poll() is None
            time.sleep(0.002)
        process.send_signal(signal.SIGKILL)
    assert summary_of("killed")["status"] == "running"
    forking.run([*COMMAND, "train", "resume=killed"], check=True)
    assert outcome("killed") == outcome("whole")
    assert summary_of("killed")["compiled"] is summary_of("whole")["compiled"] is True


def test_evaluations_between_updates_leave_them_compiled(capsys):
    overrides = [*GUIDED_GAIL, "compile=true", "steps=1600", "schedule.episodes=1"]
    assert imitate("train", *overrides, "schedule.evaluate_every=400", "hydra.run.dir=run") == 0
    assert summary_of("run")["compiled"] and "eager" not in capsys.readouterr().out


def test_a_sweep_over_seeds_rates_and_weights_compiles_once(monkeypatch):
    """The cache is by source, which the tests of the cache show."""
    sources, load = [], programs.load_library
    monkeypatch.setattr(programs, "load_library", lambda text: sources.append(text) or load(text))
    changes = ["seed=3", "agent.actor_learning_rate=0.02", "agent.critic_learning_rate=0.01"]
    changes += ["guidance.cloning_weight=1", "discriminator.gradient_penalty=7", "agent.tau=1"]
    changes += ["agent.gamma=0.5", "agent.temperature=2", "reward_model.weight_decay=0.1"]
    for extra in ([], changes):
        trained(*GUIDED_GAIL, "compile=true", *extra)
    assert len(set(sources)) == 5 and sources == sources[: len(sources) // 2] * 2


@pytest.mark.parametrize(
    ("overrides", "enabled"),
    [
        ([], True),
        (["steps=3000"], False),
        (["compile=false"], False),
        (["steps=3000", "compile=true"], True),
        (["agent=bc"], False),
    ],
)
def test_auto_compiles_only_a_run_that_earns_it_back(overrides, enabled):
    assert build("env=pendulum", *overrides).compiler.enabled is enabled


def test_without_a_compiler_auto_runs_eager_and_says_so_once(monkeypatch, capsys):
    monkeypatch.setenv("CXX", "no-such-compiler")
    monkeypatch.setattr("imitation.compiling.steps.LEAST_UPDATES", 1)
    assert imitate("train", *tiny("sac", "gail"), "hydra.run.dir=auto") == 0
    assert capsys.readouterr().out.count("there is no C++ compiler") == 1
    assert imitate("train", *tiny("sac", "gail"), "compile=false", "hydra.run.dir=eager") == 0
    assert outcome("auto") == outcome("eager") and summary_of("auto")["compiled"] is False
    assert imitate("train", *tiny("sac", "gail"), "compile=true", "hydra.run.dir=no") == 1
    assert "Install g++" in capsys.readouterr().err and not Path("no").exists()


def test_convolutions_run_eager_with_a_line_that_says_why(capsys):
    pixels = ["env=gym", "env.id=tests.any_space:Catch-v0", "policy=cnn", "discriminator=cnn"]
    for mode in ("true", "false"):
        overrides = [*tiny("dqn", "rnd"), *pixels, f"compile={mode}", f"hydra.run.dir=_{mode}"]
        assert imitate("train", *overrides) == 0
    line = "DQN.learn_from runs eager, because it uses the operation convolution."
    assert capsys.readouterr().out.count(line) == 1
    assert outcome("_true")[1:] == outcome("_false")[1:] and not summary_of("_true")["compiled"]
