"""Real sweeps, under Hydra's own launchers."""

import os
import re
import shlex
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
import yaml
from hydra import compose, initialize_config_dir

from imitation import load_demos
from imitation.config.composition import CONF_DIR, VERSION_BASE, with_preset
from imitation.data.storage import CHECKPOINT
from imitation.demos.native import save_demos
from imitation.demos.selection import BUNDLED
from imitation.runs.settings import job_folder
from tests import forking
from tests.support import (
    COMMAND,
    TINY,
    bits,
    imitate,
    imitate_in_subprocess,
    merged,
    rows_of,
    summary_of,
)

JOB = ["env=pendulum", *TINY["sac"]]
SWEEP = ["train", "-m", *JOB, "hydra.sweep.dir=sweep"]


def runs_in(sweep):
    return {
        summary_of(path.parent)["seed"]: path.parent for path in Path(sweep).rglob("summary.json")
    }


def result_of(run):
    checkpoint = CHECKPOINT.load(Path(run) / "checkpoint.safetensors")
    return bits(checkpoint["algorithm"]), rows_of(run, timed=False)


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in Path(folder).rglob("*")}


def launched(*arguments, **options):
    """In a new process, since a launcher ends its workers only as the interpreter shuts down."""
    command = [*COMMAND, *merged(arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def wait_for(process, condition):
    while not condition():
        assert process.poll() is None
        time.sleep(0.01)


def test_a_folder_is_named_by_its_overrides_in_any_order():
    overrides = ["seed=3", "agent.gamma=0.9", "+env.kwargs.g=5", "reward_model=gail"]
    name = "reward_model=gail,agent.gamma=0.9,env.kwargs.g=5,seed=3"
    assert job_folder(overrides) == job_folder(overrides[::-1]) == name
    assert job_folder([]) == "default"


def test_odd_overrides_give_valid_and_distinct_folders():
    rng, pieces = (
        np.random.default_rng(0),
        [*"aA/\\.:*?'\" \n,é=", "..", "${seed}", "x" * 200, "\udcff"],
    )
    values = {"".join(rng.choice(pieces, rng.integers(0, 5))) for _ in range(2000)}
    names = [job_folder([f"name={value}", "seed=1"]) for value in values]
    assert len({name.lower() for name in names}) == len(values)
    assert all(re.fullmatch(r"\w[\w=.,+-]{,150}\w", name, re.ASCII) for name in names)


def ray_on_loopback(home, temporary):
    (home / "ray_bootstrap_config.yaml").write_text("{}")  # Else Ray asks for cloud metadata.
    environment = {"HOME": str(home), "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    environment |= {
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",
    }
    init = [
        "include_dashboard=false",
        "num_cpus=2",
        "_node_ip_address=127.0.0.1",
        f"_temp_dir={temporary}",
    ]
    overrides = ["hydra.launcher.ray.init.address=local", "+hydra.launcher.ray.remote.num_cpus=1"]
    return environment, overrides + [f"+hydra.launcher.ray.init.{each}" for each in init]


@pytest.mark.parametrize(
    "launcher",
    [
        "basic",
        pytest.param("joblib", marks=pytest.mark.long),
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("submitit_local", "ray")),
    ],
)
def test_a_failing_job_costs_no_other_and_the_bits_are_those_of_a_lone_run(
    tmp_path, pendulum_run, launcher
):
    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        environment, options = ray_on_loopback(tmp_path, short) if launcher == "ray" else ({}, [])
        arguments = [*SWEEP, f"hydra/launcher={launcher}", *options, "seed=1,-1,0"]
        start = imitate_in_subprocess if launcher == "basic" else launched
        done = start(*arguments, env=os.environ | environment)
    assert done.returncode == 1 and "1 of 3 jobs failed" in done.stderr, done.stderr
    assert re.search(r"failed +seed=-1 +seed=-1 is not valid", done.stdout)
    assert (
        re.search(r"finished +seed=0 +score", done.stdout) and "1 failed, 2 finished" in done.stdout
    )
    (failed,) = (
        path.parent for path in Path("sweep").glob("*/train.log") if "Traceback" in path.read_text()
    )
    assert summary_of(failed)["status"] == "failed"
    assert result_of(runs_in("sweep")[0]) == result_of(pendulum_run)


def test_a_killed_sweep_with_one_more_seed_ends_as_an_unbroken_one(capsys):
    longer = merged([*SWEEP, "steps=1280"])
    with forking.Forked([*COMMAND, *longer, "seed=0,1"], stdout=subprocess.DEVNULL) as process:
        wait_for(process, lambda: len(list(Path("sweep").glob("*seed=1/snapshots/[0-9]*"))) > 2)
        process.kill()
    before = runs_in("sweep")
    untouched, (identity, status) = (
        stamps(before[0]),
        map(summary_of(before[1]).get, ("id", "status")),
    )
    assert status == "running"

    assert imitate(*longer, "seed=0,1,2") == 0
    assert "2 finished, 1 skipped" in capsys.readouterr().out
    assert stamps(before[0]) == untouched and summary_of(before[1])["id"] == identity
    assert imitate(*longer, "seed=0,1,2", "hydra.sweep.dir=unbroken") == 0
    for seed, run in runs_in("unbroken").items():
        assert result_of(runs_in("sweep")[seed]) == result_of(run)


def test_a_folder_with_another_config_or_other_demonstrations_is_not_reused(capsys):
    episodes = load_demos(BUNDLED / "pendulum.npz")
    save_demos(Path("mine.npz"), episodes[:2])
    assert imitate(*SWEEP, "demos.path=mine.npz") == 0
    run = runs_in("sweep")[0]

    save_demos(Path("mine.npz"), episodes[2:4])
    assert imitate(*SWEEP, "demos.path=mine.npz") == 1
    assert "other demonstrations" in capsys.readouterr().out
    config = yaml.safe_load((run / "config.yaml").read_text())
    config["agent"]["tau"] = 0.5
    (run / "config.yaml").write_text(yaml.safe_dump(config))
    content = {path: path.read_bytes() for path in run.rglob("*.*")}
    assert imitate(*SWEEP, "demos.path=mine.npz") == 1
    assert "agent.tau=0.5, not 0.1" in capsys.readouterr().out
    assert content == {path: path.read_bytes() for path in run.rglob("*.*")}


def test_a_refused_job_runs_once_its_cause_is_gone(capsys):
    arguments = [*SWEEP, "demos.path=my data/a (1).npz", "name=${env.id}/x"]
    assert imitate(*arguments) == 1
    assert imitate("train", f"resume={runs_in('sweep')[0]}") == 1
    assert "never started" in capsys.readouterr().err
    Path("my data").mkdir()
    save_demos(Path("my data/a (1).npz"), load_demos(BUNDLED / "pendulum.npz")[:1])
    assert imitate(*arguments) == 0
    assert summary_of(runs_in("sweep")[0])["name"] == "Pendulum-v1/x"


@pytest.mark.slow
def test_a_pre_empted_job_checkpoints_and_is_requeued():
    longer = merged([*SWEEP, "steps=4000", "schedule.checkpoint_every=1e9"])
    with forking.Forked([*COMMAND, *longer, "hydra/launcher=submitit_local"]) as process:
        wait_for(process, lambda: list(Path("sweep").glob("*/checkpoint.safetensors")))
        (controller,) = Path("sweep/.submitit").glob("[0-9]*")
        children = subprocess.run(["pgrep", "-P", controller.name], capture_output=True, text=True)
        for number in (signal.SIGTERM, signal.SIGUSR2):  # As Slurm sends them.
            os.kill(int(children.stdout), number)
        assert process.wait(250) == 0
    run = runs_in("sweep")[0]
    stopped = re.search(r"Stopped at step (\d+)", (run / "train.log").read_text())[1]
    assert (run / "snapshots" / f"{stopped}.safetensors").exists() and int(stopped) < 4000
    assert imitate(*longer, "hydra.sweep.dir=unbroken") == 0
    assert result_of(run) == result_of(runs_in("unbroken")[0])


@pytest.mark.slow
def test_a_search_averages_seeds_survives_a_restart_and_prints_its_best_trial():
    search = [
        "train",
        "search=gail",
        *JOB,
        "repeats=2",
        "reward_model.updates=1",
        "hydra/launcher=joblib",
    ]
    search += ["hydra.sweep.dir=my search", "hydra.sweeper.n_trials=2", "hydra.sweeper.n_jobs=2"]
    for _ in range(2):
        done = launched(*search)
        assert done.returncode == 0, done.stderr
    trials = {path.parent.parent for path in Path("my search").rglob("summary.json")}
    means = {t: np.mean([summary_of(run)["score"] for run in runs_in(t).values()]) for t in trials}
    with sqlite3.connect("my search/optuna.db") as database:
        values = [value for (value,) in database.execute("select value from trial_values")]
    assert sorted(values) == pytest.approx(sorted(means.values())) and len(values) == 4

    _, *best = shlex.split(re.search(r"^  (imitate train .*)", done.stdout, re.MULTILINE)[1])
    assert imitate(*best, "hydra.run.dir=best") == 0
    assert result_of("best") == result_of(runs_in(max(means, key=means.get))[0])


def test_repeats_train_several_seeds_in_one_job(pendulum_run):
    assert imitate("train", *JOB, "repeats=2", "hydra.run.dir=runs") == 0
    assert result_of("runs/seed=0") == result_of(pendulum_run) != result_of("runs/seed=1")
    before = Path("runs/seed=0/summary.json").read_bytes()
    assert imitate("train", *JOB, "repeats=3", "hydra.run.dir=runs") == 0
    assert Path("runs/seed=0/summary.json").read_bytes() == before
    assert summary_of("runs/seed=2")["status"] == "finished"


@pytest.mark.parametrize("threads", [1, 2])
def test_joblib_s_workers_fit_the_cores(threads):
    with initialize_config_dir(str(CONF_DIR), version_base=VERSION_BASE):
        overrides = [*with_preset("hydra/launcher=joblib"), f"threads={threads}"]
        config = compose("config", overrides, return_hydra_config=True)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    assert config.hydra.launcher.n_jobs == max(1, cores // threads)


def test_the_slurm_preset_requeues(capsys):
    assert (
        imitate("train", "hydra/launcher=submitit_slurm", "--cfg", "hydra", "-p", "hydra.launcher")
        == 0
    )
    assert yaml.safe_load(capsys.readouterr().out)["max_num_timeout"] > 0


@pytest.mark.parametrize(
    ("send", "number"),
    [
        pytest.param(os.kill, signal.SIGTERM, marks=pytest.mark.long),
        pytest.param(os.killpg, signal.SIGINT, marks=pytest.mark.slow),
    ],
)
def test_a_stopped_joblib_sweep_checkpoints_its_jobs_and_starts_no_more(send, number):
    workers = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]
    command = [*COMMAND, *merged([*SWEEP, *workers, "steps=20000", "seed=0,1,2"])]
    with forking.Forked(command, stdout=subprocess.PIPE, process_group=0, text=True) as process:
        wait_for(process, lambda: len(list(Path("sweep").glob("*/checkpoint.safetensors"))) == 2)
        send(process.pid, number)
        output = process.stdout.read()  # It ends when the workers have.
    assert process.returncode == 128 + number and "To go on" in output
    assert len(runs_in("sweep")) == 2
    for run in runs_in("sweep").values():
        summary = summary_of(run)
        assert (
            summary["status"] == "interrupted" and "Stopped at" in (run / "train.log").read_text()
        )
        assert (run / "snapshots" / f"{summary['env_steps']}.safetensors").exists()


HEAD = """
import sys, ray
options = {"include_dashboard": False, "num_cpus": 1, "_node_ip_address": "127.0.0.1"}
head = ray.init("local", _temp_dir=sys.argv[1], object_store_memory=80_000_000, **options)
print(head.address_info["gcs_address"], flush=True)
sys.stdin.read()
"""


@pytest.mark.slow
def test_a_sweep_joins_a_ray_cluster_that_works_in_another_directory(tmp_path):
    shutil.copy(BUNDLED / "pendulum.npz", "mine.npz")
    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        environment = os.environ | ray_on_loopback(tmp_path, short)[0]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [sys.executable, "-c", HEAD, short]
        with subprocess.Popen(command, cwd=short, env=environment, **pipes) as head:
            address = head.stdout.readline().strip()
            assert address.startswith("127.0.0.1:")
            cluster = ["hydra/launcher=ray", f"hydra.launcher.ray.init.address={address}"]
            cluster += ["+hydra.launcher.ray.init._node_ip_address=127.0.0.1"]
            arguments = [*SWEEP, *cluster, "demos.path=mine.npz", "seed=0,-1"]
            done = launched(*arguments, env=environment)
            head.stdin.close()
    assert done.returncode == 1 and "1 failed, 1 finished" in done.stdout, done.stderr
    assert summary_of(runs_in("sweep")[0])["status"] == "finished"
