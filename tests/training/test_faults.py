"""Real processes that are stopped, starved of disk, or find their files changed."""

import ctypes
import os
import pickle
import random
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch

import imitation
from imitation.data.storage import CHECKPOINT
from imitation.demos.selection import BUNDLED
from imitation.runs.folder import RunFolder
from tests import forking
from tests.support import (
    COMMAND,
    TINY,
    imitate,
    imitate_in_subprocess,
    merged,
    outcome,
    summary_of,
    toy,
)

STEPS = 6000
LONG = ["train", *TINY["sac"], f"steps={STEPS}", "schedule.evaluate_every=1500"]
SHORT = ["train", "env=pendulum", *TINY["sac"], "agent.anneal_to=1", "keep=last"]
STOPS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]
RUN = RunFolder("run")
linux = pytest.mark.skipif(sys.platform != "linux", reason="It uses /proc, /dev/full or prctl.")

# The command, but it signals itself just before the n-th time that it renames a file to a name.
STOPPING_ITSELF = """
import os, sys
from imitation.cli import main
name, times, number = sys.argv[1], [*range(int(sys.argv[2]))], int(sys.argv[3])
def hook(event, arguments):
    if event == "os.rename" and os.path.basename(arguments[1]) == name and times:
        if times.pop() == 0:
            os.kill(os.getpid(), number)
sys.addaudithook(hook)
sys.exit(main(sys.argv[4:]))
"""


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    run = tmp_path_factory.mktemp("unbroken")
    assert imitate(*LONG, f"hydra.run.dir={run}") == 0
    return outcome(run)


@pytest.fixture(scope="module")
def short_run(tmp_path_factory):
    """A finished run, and the outcome of one with a larger budget."""
    run, longer = tmp_path_factory.mktemp("short"), tmp_path_factory.mktemp("longer")
    often = ["schedule.log_every=64", "schedule.checkpoint_every=128"]
    assert imitate(*SHORT, *often, f"hydra.run.dir={run}") == 0
    assert imitate(*SHORT, *often, "steps=1024", f"hydra.run.dir={longer}") == 0
    return run, outcome(longer)[0]


def start(*arguments):
    return forking.Forked([*COMMAND, *merged(arguments)], stderr=subprocess.PIPE)


def go_on():
    return ["train", "resume=run"] if RUN.holds_a_run() else [*LONG, "hydra.run.dir=run"]


def wait_for_rows(process, count):
    while len(RUN.read_metrics()) < count:
        assert process.poll() is None
        time.sleep(0.002)


def saved_steps():
    saved = CHECKPOINT.load(RUN.checkpoint)["algorithm"]
    return saved["replay"]["added"] + saved["played_steps"]


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))])
def test_a_run_stopped_at_random_moments_ends_where_an_unbroken_one_does(unbroken, seed):
    draw = random.Random(seed)
    for number, rows in zip(draw.sample(STOPS, 3), (1, 14, 27), strict=True):
        with start(*go_on()) as process:
            wait_for_rows(process, rows + draw.randrange(6))
            time.sleep(draw.uniform(0, 0.02))
            process.send_signal(number)
            assert b"Traceback" not in process.stderr.read()
        summary = summary_of("run")
        if number == signal.SIGKILL:
            assert (process.returncode, summary["status"]) == (-9, "running")
        else:
            assert (process.returncode, summary["status"]) == (128 + number, "interrupted")
            assert saved_steps() == summary["env_steps"]  # No work is lost.
    assert imitate(*go_on()) == 0
    assert outcome("run") == unbroken


@pytest.mark.parametrize(
    ("number", "name", "times"),
    [
        (signal.SIGKILL, "summary.json", 1),  # Before the folder holds a run.
        (signal.SIGTERM, "summary.json", 1),
        (signal.SIGKILL, "checkpoint.safetensors", 1),
        (signal.SIGINT, "policy.safetensors", 1),
        (signal.SIGKILL, "checkpoint.safetensors", 3),  # The one before has just been renamed.
        (signal.SIGTERM, "previous_checkpoint.safetensors", 3),
        (signal.SIGKILL, "curve.png", 1),  # After the final evaluation.
    ],
)
def test_so_does_one_stopped_while_it_writes(pendulum_run, number, name, times):
    arguments = ["train", "env=pendulum", *TINY["sac"], "hydra.run.dir=run"]
    command = [sys.executable, "-c", STOPPING_ITSELF, name, str(times), str(int(number))]
    assert forking.run([*command, *arguments]).returncode in (-number, 128 + number)
    assert imitate(*(["train", "resume=run"] if RUN.holds_a_run() else arguments)) == 0
    assert outcome("run") == outcome(pendulum_run)
    assert set(RUN.snapshot_steps()) >= set(RunFolder(pendulum_run).snapshot_steps())
    assert {path.name for path in RUN.path.rglob(".*")} <= {".lock"}


def test_a_second_process_is_refused_and_a_dead_one_blocks_nothing(unbroken, capsys):
    with start(*go_on()) as process:
        wait_for_rows(process, 8)
        process.send_signal(signal.SIGSTOP)
        for arguments in (go_on(), [*LONG, "hydra.run.dir=run"]):
            assert imitate(*arguments) == 1
            assert "Another process" in capsys.readouterr().err
        process.kill()
    assert imitate(*go_on()) == 0
    assert outcome("run") == unbroken


def fill_the_disk():
    RUN.log.unlink()
    RUN.log.symlink_to("/dev/full")
    size = RUN.checkpoint.stat().st_size  # The next is larger.
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def make_read_only():
    for path in [RUN.path, *RUN.path.rglob("*")]:
        path.chmod(0o555)
    ctypes.CDLL(None).prctl(24, 1)  # Even root must then obey: it drops CAP_DAC_OVERRIDE.


@linux
@pytest.mark.parametrize("fault", [fill_the_disk, make_read_only])
def test_a_folder_that_takes_no_more_keeps_its_last_checkpoint(short_run, fault):
    shutil.copytree(short_run[0], "run")
    before = RUN.checkpoint.read_bytes()
    command = [*COMMAND, "train", "resume=run", "steps=1024"]
    run = subprocess.run if fault is make_read_only else forking.run  # Only an exec drops a right.
    result = run(command, preexec_fn=fault, capture_output=True, text=True)
    assert result.returncode == 1 and result.stderr.count("\n") == 1
    assert "Cannot write" in result.stderr and "permissions and free space" in result.stderr
    assert RUN.checkpoint.read_bytes() == before and imitate("evaluate", "run=run") == 0

    for path in [RUN.path, *RUN.path.rglob("*")]:
        path.unlink() if path.is_symlink() else path.chmod(0o755)
    assert imitate("train", "resume=run", "steps=1024") == 0
    assert outcome("run")[0] == short_run[1]


@linux
def test_a_row_that_finds_no_space_is_explained(tmp_path):
    (folder := RunFolder(tmp_path)).metrics.symlink_to("/dev/full")
    with pytest.raises(imitation.ImitationError, match="No space left"):
        folder.append_metrics({"env_steps": 1})


DAMAGE = {
    "cut short": lambda data: data[: len(data) // 2],
    "empty": lambda data: b"",
    "one bit": lambda data: data[:-5000] + bytes([data[-5000] ^ 1]) + data[-4999:],
    "a counter": lambda data: data.replace(b'added\\": 512', b'added\\": 510'),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_checkpoint_gives_way_to_the_one_before(short_run, damage):
    shutil.copytree(short_run[0], "run")
    RUN.checkpoint.write_bytes(damaged := DAMAGE[damage](RUN.checkpoint.read_bytes()))
    result = imitate_in_subprocess("train", "resume=run", "steps=1024", check=True)
    assert "checkpoint.safetensors is damaged" in result.stdout
    assert outcome("run")[0] == short_run[1]
    assert Path("run/checkpoint.damaged").read_bytes() == damaged


def test_with_both_damaged_nothing_is_overwritten(short_run, capsys):
    shutil.copytree(short_run[0], "run")
    for path in (RUN.checkpoint, RUN.previous_checkpoint):
        path.write_bytes(b"")
    assert imitate("train", "resume=run", "steps=1024") == 1
    assert "Every checkpoint in run is damaged" in capsys.readouterr().err
    for name in ("policy.safetensors", "metrics.jsonl", "summary.json", "config.yaml"):
        assert (RUN.path / name).read_bytes() == (short_run[0] / name).read_bytes()


def test_a_run_taken_to_a_place_without_its_demonstrations_resumes(short_run):
    Path("here").mkdir()
    shutil.copy(BUNDLED / "pendulum.npz", "here/mine.npz")
    often = ["schedule.log_every=64", "schedule.checkpoint_every=128"]
    arguments = [*SHORT, *often, "demos.path=mine.npz", "hydra.run.dir=run"]
    imitate_in_subprocess(*arguments, cwd="here", check=True)
    shutil.move("here/run", "run")
    shutil.rmtree("here")
    assert imitate("evaluate", "run=run") == imitate("train", "resume=run", "steps=768") == 0
    shutil.move("run", "moved again")
    assert imitate("train", "resume=moved again", "steps=1024") == 0
    assert outcome("moved again")[0] == short_run[1]


def is_alive(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and "zombie" not in status.read_text()


@linux
@pytest.mark.parametrize("victim", ["worker", "run"])
def test_a_killed_worker_ends_the_run_and_no_process_is_left(victim):
    arguments = [*toy("Count"), *TINY["sac"], "reward_model=env", "++guidance.warm_start_updates=0"]
    arguments += ["steps=1e7", "schedule.log_every=64", "env.processes=2", "hydra.run.dir=run"]
    with start("train", *arguments) as process:
        wait_for_rows(process, 2)
        found = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True).stdout
        first, second = map(int, found.split())
        os.kill(first if victim == "worker" else process.pid, signal.SIGKILL)
        message = process.stderr.read()  # It ends when all that share it have.
    if victim == "worker":
        assert process.returncode == 1 and b"died, with exit code -9" in message
        assert summary_of("run")["status"] == "failed"
    for _ in range(1000):
        if not (left := [pid for pid in (first, second) if is_alive(pid)]):
            break
        time.sleep(0.01)
    assert not left


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


@pytest.mark.parametrize("load", ["load_policy", "load_reward", "load_demos"])
def test_the_loaders_run_no_code(pendulum_run, load):
    Path("pickled").write_bytes(pickle.dumps(Trap()))
    torch.save(Trap(), "saved")
    for name in ("pickled", "saved"):
        with pytest.raises(imitation.ImitationError):
            getattr(imitation, load)(name)
    if load != "load_demos":
        shutil.copytree(pendulum_run, "run")
        RUN.config.write_text("env: {_target_: os.mkdir, path: sprung}")
        getattr(imitation, load)("run")
    assert not Path("sprung").exists()


@pytest.mark.parametrize("ending", [b"", b'{"env_steps": 64}\n'], ids=["cut", "glued"])
def test_a_run_resumes_after_its_metrics_were_cut_in_a_row(short_run, ending):
    shutil.copytree(short_run[0], "run")
    first, second, *_ = RUN.metrics.read_bytes().splitlines(keepends=True)
    RUN.metrics.write_bytes(first + second[:30] + ending)
    assert imitate("train", "resume=run", "steps=640") == 0
    assert [row["env_steps"] for row in RUN.read_metrics()] == [0, 576, 640]
    assert RUN.metrics.read_bytes().count(b"\n") == 3 + bool(ending)


def test_the_command_that_a_stopped_run_prints_resumes_it():
    script = [sys.executable, "-c", STOPPING_ITSELF, "policy.safetensors", "1", "15"]
    done = forking.run([*script, *SHORT, "hydra.run.dir=my run"], capture_output=True, text=True)
    assert imitate(*shlex.split(done.stdout.partition("Continue: imitate ")[2])) == 0
    assert summary_of("my run")["status"] == "finished"
