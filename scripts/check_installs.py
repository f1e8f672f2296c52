"""Installs the last commit as users would, each way in a new environment, and uses it.

It downloads packages, so it is no test. usage: check_installs.py [PYTHON] [CASE ...]

The case `minimums` runs only when it is named, since an older torch is gigabytes.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SMALL = "steps=64 schedule.evaluate_every=1e9 schedule.episodes=1 schedule.final_episodes=1"
HOPPER = f"imitate train {SMALL} guidance.warm_start_updates=10 hydra.run.dir=run"
RL = f"imitate train {SMALL} reward_model=env"
CARTPOLE = f"{RL} env=cartpole hydra.run.dir=run"
SWEEP = f"{RL} env=cartpole seed=0,1 -m"
TABLE = "{'obs': [0.0, 1.0, 2.0], 'action': [0.0, 1.0, 0.0]}"
CHECK = "imitate check demos.path=demos"

# Each case's commands. One that is not a way to install is an extra, added to the wheel.
CASES = {
    "wheel": ["imitate train hydra.run.dir=run", "imitate report runs=run"],
    "sdist": [HOPPER, "imitate export run=run out=policy.pt2"],
    "git": [HOPPER, "imitate evaluate run=run video=true"],
    "hdf5": [f"python -c \"import h5py; h5py.File('demos', 'w').update({TABLE})\"", CHECK],
    "arrow": [
        f"python -c \"import pyarrow.parquet as p, pyarrow; p.write_table(pyarrow.table({TABLE}), 'demos')\"",  # noqa: E501
        CHECK,
    ],
    "zarr": [
        f"python -c \"import zarr, numpy; zarr.save('demos', **{{k: numpy.array(v) for k, v in {TABLE}.items()}})\"",  # noqa: E501
        CHECK,
    ],
    "lerobot": ["python -c \"import av, pyarrow; av.Codec('libdav1d'); av.Codec('h264')\""],
    "pretrained": ['python -c "from huggingface_hub import hf_hub_download"'],
    "minari": [
        "imitate check env=pendulum minari=mine/pendulum-v0",
        "imitate check demos.path=mine/pendulum-v0",
    ],
    "box2d": [f"{RL} env=lunarlander"],
    "atari": [f"{RL} env=pong +env.kwargs.max_episode_steps=200"],
    "minigrid": [f"{RL} env=minigrid"],
    "video": [CARTPOLE, "imitate evaluate run=run video=clip.mp4"],
    "onnx": [CARTPOLE, "imitate export run=run out=policy.onnx"],
    "robots": [
        "pip check",
        *(
            command
            for env in ("metaworld", "fetch")
            for command in (
                f"imitate record env={env} expert=scripted episodes=3 out={env}.npz",
                f"imitate train env={env} agent=bc demos.path={env}.npz",
            )
        ),
        f"{RL} env=pusht",
        HOPPER,
    ],
    "joblib": [f"{SWEEP} hydra/launcher=joblib"],
    "submitit": [f"{SWEEP} hydra/launcher=submitit_local"],
    "ray": [
        f"{SWEEP} hydra/launcher=ray hydra.launcher.ray.init.address=local "
        "++hydra.launcher.ray.init.include_dashboard=false ++hydra.launcher.ray.init.num_cpus=1 "
        "++hydra.launcher.ray.init._node_ip_address=127.0.0.1 "
        "++hydra.launcher.ray.init._temp_dir=${oc.env:HOME}/r"
    ],
    "optuna": [
        f"imitate train {SMALL} env=cartpole guidance=none search=gail repeats=1 "
        "hydra.sweeper.n_trials=2"
    ],
    "tensorboard": [f"{CARTPOLE} logger=tensorboard"],
    "dashboard": [
        "python -c \"from imitation.report.dashboard import *; build_workspace('e', 'p', 'n')\""
    ],
}
MINIMUMS = "minimums"
LIGHT_EXTRAS = (
    *("hdf5", "arrow", "zarr", "lerobot", "pretrained", "matlab", "minari", "atari", "minigrid"),
    *("onnx", "tensorboard", "dashboard", "video"),
)
FOR_THE_TESTS = ("pytest", "joblib", "onnxruntime", "stable-baselines3", "sb3-contrib")
# Between them, they call each of those libraries.
TESTS = (
    *("test_export.py", "test_released.py", "cli/test_commands.py", "compiling/test_operations.py"),
    *("compiling/test_methods.py", "report/test_honesty.py", "report/test_dashboard.py"),
    *("demos/test_writers.py", "demos/test_robots.py", "demos/test_tables.py"),
    "training/test_wandb.py",
)
# So that neither Ray nor wandb looks beyond this machine.
OFFLINE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",
    "WANDB_MODE": "offline",
    "WANDB_ERROR_REPORTING": "false",
    "WANDB_BASE_URL": "http://127.0.0.1:9",
}


def run(*command: object, cwd: Path, env: dict[str, str] | None = None) -> None:
    words = [*map(str, command)]
    subprocess.run(words, cwd=cwd, env=env, check=True, capture_output=True, text=True)


def install(environment: Path, *requirements: object) -> None:
    pip = [environment / "bin" / "python", "-m", "pip", "install"]
    run(*pip, "-c", ROOT / "constraints.txt", *requirements, cwd=environment)


def check(case: str, work: Path) -> None:
    """`base` holds the dependencies alone. It is put aside, since an environment cannot move."""
    environment, home = work / "environment", work / case
    shutil.rmtree(environment, ignore_errors=True)
    if case == "robots":  # Its MuJoCo does not install cleanly over the one in `base`.
        run(work / "base" / "bin" / "python", "-m", "venv", environment, cwd=work)
    else:
        shutil.copytree(work / "base", environment, symlinks=True, copy_function=os.link)
    (wheel,), (sdist,) = work.glob("dist/*.whl"), work.glob("dist/*.tar.gz")
    ways = {"wheel": wheel, "sdist": sdist, "git": f"git+{ROOT.as_uri()}"}
    install(environment, ways.get(case, f"{wheel}[{case}]"))
    home.mkdir()
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    variables = {"HOME": str(home), "PATH": f"{environment / 'bin'}:{os.defpath}", **OFFLINE}
    for command in CASES[case]:
        run(*shlex.split(command), cwd=home, env=variables)


def lowest_versions(setup: Path) -> list[str]:
    (config := ConfigParser()).read(setup)
    extras = (config["options.extras_require"][name] for name in LIGHT_EXTRAS)
    lines = "\n".join([config["options"]["install_requires"], *extras]).split()
    return sorted({re.sub(r">=([^,]+).*", r"==\1", line) for line in lines})


def check_minimums(python: str, work: Path) -> None:
    source, own = work / "source", work / MINIMUMS / "bin" / "python"
    run(python, "-m", "venv", MINIMUMS, cwd=work)
    wanted = [source, *lowest_versions(source / "setup.cfg"), *FOR_THE_TESTS]
    run(own, "-m", "pip", "install", *wanted, cwd=work)
    tests = (f"tests/{name}" for name in TESTS)
    run(own, "-m", "pytest", "-q", "-m", "not slow and not long", *tests, cwd=source)


def make_base(python: str, work: Path) -> None:
    run(sys.executable, "-m", "build", "-o", "dist", "source", cwd=work)
    run(python, "-m", "venv", environment := work / "environment", cwd=work)
    install(environment, *work.glob("dist/*.whl"))
    run(environment / "bin" / "pip", "uninstall", "-y", "imitation-hydra", cwd=work)
    environment.rename(work / "base")


def main(python: str = sys.executable, *cases: str) -> int:
    failures, python = 0, str(Path(shutil.which(python) or python).absolute())
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        run("git", "clone", ROOT, "source", cwd=work)
        if cases != (MINIMUMS,):
            make_base(python, work)
        for case in cases or CASES:
            try:
                if case == MINIMUMS:
                    check_minimums(python, work)
                else:
                    check(case, work)
                print(f"{case}: works", flush=True)
            except subprocess.CalledProcessError as error:
                failures += 1
                printed = (error.stdout + error.stderr)[-2000:]
                print(f"{case}: {shlex.join(error.cmd)} failed\n{printed}", flush=True)
    return failures


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
