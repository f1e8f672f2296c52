import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from imitation import load_demos
from imitation.demos.native import save_demos
from imitation.demos.selection import BUNDLED
from tests.support import TINY, imitate, imitate_in_subprocess, toy

WRAPPER = "env.wrappers=[{_target_:gymnasium.wrappers.%s,_partial_:true}]"
CASES = [
    (["demos.path=absent (1).npz"], ["no file absent (1).npz", "demos.path"]),
    (["demos.path=notes.txt"], ["Cannot read", "notes.txt"]),
    ([f"demos.path={BUNDLED / 'walker2d.npz'}"], ["(17,)", "(11,)"]),
    (["demos.episodes=99"], ["demos.episodes=99", "at most"]),
    (["agent.gama=0.9"], ["no key agent.gama", "Did you mean agent.gamma?"]),
    (["+agent.gama=0.9"], ["no key agent.gama", "Did you mean agent.gamma?"]),
    (
        ["experiment=di_engine_walker2d", "reward_model=env"],
        ["Choose from: reward_model.normalize_returns.", "~reward_model.reward_type"],
    ),
    (["agent=ppo", "agent.clipp=0.1"], ["Did you mean agent.clip?"]),
    (["stpes=5"], ["Did you mean steps?"]),
    (["+stpes=5"], ["Did you mean steps?"]),
    (["enviroment=ant"], ["no key enviroment"]),
    (["env=hoper"], ["env has no option hoper", "Did you mean hopper?"]),
    (["reward_model.reward_type=arl"], ["reward_model.reward_type=arl", "'airl'"]),
    (["discriminator.gradient_penalty=-1"], ["discriminator.gradient_penalty=-1", "0"]),
    (["discriminator.last_features=12"], ["at most 11"]),
    (["reward_model.held_out_share=0.9999"], ["reward_model.held_out_share"]),
    (["agent.gamma=1"], ["reward_model.absorbing=false"]),
    (["agent.gamma=nan"], ["agent.gamma=nan"]),
    (["steps=1.5"], ["steps=1.5"]),
    (["steps"], ["key=value"]),
    (["seed=0,1"], ["--multirun"]),
    (["env.num_envs=0"], ["env.num_envs=0"]),
    (["device=abacus"], ["device=abacus", "device=cpu"]),
    (["agent._target_=no.Such"], ["no.Such", "_target_"]),
    (["demos=mine.npz"], ["demos.path=mine.npz"]),
    (["env.kwargs.g=5"], ["+env.kwargs.g="]),
    (["+env.kwargs.xml_file=absent.xml"], ["absent.xml", "env.kwargs"]),
    ([WRAPPER % "FrameStackObservation"], ["stack_size", "env.wrappers"]),
    ([WRAPPER % "NormalizeObservation"], ["policy.normalize_observations"]),
    (["agent.target_entropy=1", "agent.learn_temperature=false"], ["learn_temperature is false"]),
    (["env=gym"], ["env.id has no value"]),
    (["env=gym", "env.id=Hoper-v5"], ["Hoper", "env.id"]),
    (toy("Endless"), ["no time limit", "max_episode_steps"]),
    (toy("Count"), ["needs demonstrations", "demos.path"]),
    ([*toy("Match", actions="unbounded"), "reward_model=env"], ["finite action", "agent=ppo"]),
    (
        ["demos.path=states.npz", "guidance.inverse_updates_per_step=0"],
        ["needs actions", "guidance=none"],
    ),
    (["demos.path=states.npz", "guidance=none"], ["needs actions", "discriminator.inputs="]),
    (["demos.path=unpaid.npz", "reward_model=env", "guidance=bc"], ["needs rewards", "demo_share"]),
    (["hydra.run.dir=notes.txt/run"], ["notes.txt"]),
    (["guidance=null"], ["guidance=none"]),
    (["env=null"], ["names no option"]),
    (["-m", "agent=sac,null"], ["names no option", "ppo"]),
    (["experiment=null"], ["Leave it out"]),
    (["~agent"], ["needs agent"]),
    (["~logger"], ["needs logger"]),
    (["~seed"], ["Leave out ~seed"]),
    (["~demos"], ["Leave out ~demos"]),
    (["~env.id"], ["Cannot make the env", "'id'"]),
    (["~agent._target_"], ["agent has no _target_"]),
    (["resume=nowhere"], ["not a run's folder"]),
]


@pytest.fixture(autouse=True)
def _files(_in_empty_directory):
    episode = load_demos(BUNDLED / "hopper.npz")[0]
    save_demos(Path("states.npz"), [replace(episode, actions=None)])
    save_demos(Path("unpaid.npz"), [replace(episode, rewards=None)])
    Path("notes.txt").write_text("no demonstration")


@pytest.mark.parametrize(("arguments", "phrases"), CASES, ids=[case[0][-1] for case in CASES])
def test_it_stops_before_training_with_the_cause_and_the_fix(capsys, arguments, phrases):
    assert imitate("train", *arguments) == 1
    message = capsys.readouterr().err
    assert all(phrase in message for phrase in phrases), message
    assert message.count("\n") <= 2 and len(message.splitlines()[-1]) < 300
    assert not list(Path("outputs").glob("*/*"))


def test_states_alone_suit_a_discriminator_that_reads_no_actions():
    overrides = ["guidance=none", "++guidance.warm_start_updates=0", "discriminator.inputs=state"]
    assert imitate("train", *TINY["sac"], "demos.path=states.npz", *overrides) == 0


def test_a_folder_that_holds_a_run_is_left_untouched(pendulum_run, capsys):
    def contents():
        return {path: path.read_bytes() for path in Path("run").rglob("*.*")}

    shutil.copytree(pendulum_run, "run")
    before = contents()
    assert imitate("train", "env=cartpole", "hydra.run.dir=run") == 1
    assert f"resume={Path.cwd() / 'run'}" in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["trian"], "Did you mean train?"),
        (["evaluate"], "run= is missing"),
        (["evaluate", "run=nowhere"], "not a run's folder"),
        (["evaluate", "run=x", "epsiodes=1"], "Did you mean episodes?"),
        (["record", "run=x", "out=notes.txt"], "exists already"),
        (["record", "run=x", "out=y", "episodes=0"], "episodes=0"),
    ],
)
def test_the_other_commands_explain_themselves(capsys, arguments, phrase):
    assert imitate(*arguments) == 1
    assert phrase in capsys.readouterr().err


@pytest.mark.parametrize("sweep", [[], ["-m"]])
def test_the_real_command_prints_no_traceback(sweep):
    result = imitate_in_subprocess("train", *sweep, "demos.path=absent.npz")
    assert result.returncode == 1
    assert "no file absent.npz" in result.stderr and "Traceback" not in result.stderr


def test_a_sweep_names_every_job_that_fails(capsys):
    assert imitate("train", "-m", "discriminator.last_features=20,30") == 1
    assert capsys.readouterr().err.count("failed: discriminator.last_features=") == 2


def test_a_budget_too_short_for_any_update_is_pointed_out(capsys):
    assert imitate("train", "env=pendulum", *TINY["sac"], "steps=64") == 0
    assert "before the policy's first update" in capsys.readouterr().out


@pytest.mark.parametrize("change", ["steps=[1", "agent.gamma={", "guidance=null", "steps=${"])
def test_a_resumed_run_explains_an_unreadable_value(pendulum_run, capsys, change):
    assert imitate("train", f"resume={pendulum_run}", change) == 1
    assert change in capsys.readouterr().err


@pytest.mark.parametrize("command", ["check env=null", "check ~demos", "check resume=x"])
def test_check_explains_its_overrides_too(capsys, command):
    assert imitate(*command.split()) == 1
    assert "Did you mean resume" not in (message := capsys.readouterr().err) and "error" in message


def test_a_refused_key_is_not_its_own_suggestion(capsys):
    assert imitate("train", "-m", "agent=sac,ppo", "agent.tau=0.1") == 1
    assert "no key agent.tau here, though other options" in capsys.readouterr().err


def test_printed_arguments_can_be_pasted_into_a_shell(pendulum_run, capsys):
    run = shutil.copytree(pendulum_run, Path("my run; $x").absolute())
    assert imitate("train", "env=pendulum", f"hydra.run.dir={run}") == 1
    assert f"with {shlex.quote(f'resume={run}')}," in capsys.readouterr().err
    assert imitate("check", f"demos.path={run}") == 1
    assert f"run={run}" in shlex.split(capsys.readouterr().err.split("`")[1])
