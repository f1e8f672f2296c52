"""The sdist and the wheel hold all that a run needs. scripts/check_installs.py goes further."""

import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from onnxruntime import InferenceSession
from stable_baselines3 import SAC

import imitation
from imitation import __version__
from tests.support import ROOT, TINY, summary_of


@pytest.mark.long
def test_the_wheel_built_from_the_sdist_works_outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    left_out = shutil.ignore_patterns(".*", "outputs", "build", "dist", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, "source", ignore=left_out)
    subprocess.run([sys.executable, "-m", "build", "-nxq", "-o", "dist", "source"], check=True)
    (wheel,) = Path("dist").glob(f"imitation_hydra-{__version__}-*.whl")
    names = set(zipfile.ZipFile(wheel).namelist())
    assert {f"imitation/{p.relative_to(ROOT)}" for p in ROOT.glob("conf/**/*.yaml")} <= names
    assert {str(p.relative_to(ROOT)) for p in ROOT.glob("imitation/**/*.py")} <= names
    others = (p for end in ("h", "html", "pyi") for p in ROOT.glob(f"imitation/**/*.{end}"))
    assert {str(p.relative_to(ROOT)) for p in others} <= names
    assert {name.split("/")[0].split("-")[0] for name in names} == {"imitation", "imitation_hydra"}

    # It borrows this environment's dependencies, but not its link to the checkout.
    venv.create("clean", symlinks=True)  # A copy of conda's Python loses its libraries.
    (packages,) = Path("clean").glob("lib/*/site-packages")
    install = ["install", "-q", "--no-index", "--no-deps", "--disable-pip-version-check", wheel]
    subprocess.run([sys.executable, "-m", "pip", "--python", "clean", *install], check=True)
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree("source")
    subprocess.run(["clean/bin/imitate", "train", *TINY["sac"], "hydra.run.dir=run"], check=True)
    summary = summary_of("run")
    assert summary["status"] == "finished" and summary["git_commit"] is None
    assert Path(summary["demos_path"]).is_relative_to(packages.resolve())

    Path("controller.py").write_text("def damp(observation):\n    return -observation[2]")
    SAC("MlpPolicy", "Pendulum-v1", buffer_size=9).save("sac.zip")
    for expert, out in (("controller:damp", "function.npz"), ("sac.zip", "zip.npz")):
        record = ["record", "env=pendulum", f"expert={expert}", "episodes=2", f"out={out}"]
        subprocess.run(["clean/bin/imitate", *record], check=True)
        assert len(imitation.load_demos(out)) == 2
    subprocess.run(["clean/bin/python", "-c", FROM_PYTHON, *TINY["bc"]], check=True)
    subprocess.run(["clean/bin/imitate", "export", "run=clone", "out=clone.onnx"], check=True)
    observations = imitation.load_demos("function.npz")[0].observations
    (actions,) = InferenceSession("clone.onnx").run(None, {"observations": observations})
    expected = imitation.load_run("clone").policy.act_on_batch(observations)
    assert actions == pytest.approx(expected, abs=1e-5)


FROM_PYTHON = """
import sys, gymnasium, imitation, numpy
assert imitation.__file__.startswith(sys.prefix)
arrays = dict(numpy.load("function.npz"))
run = imitation.train(lambda: gymnasium.make("Pendulum-v1"), arrays, sys.argv[1:], out="clone")
assert run.summary["status"] == "finished" and run.policy.act([1, 0, 0]).shape == (1,)

logs = imitation.train(demos=arrays, overrides=["agent.updates=20", "compile=true"])
assert logs.summary["held_out_loss"] > 0 and logs.summary["compiled"]
assert [row["updates"] for row in logs.metrics if "eval/held_out_loss" in row] == [*range(0, 21, 2)]

class Succeeding(gymnasium.Wrapper):
    def step(self, action):
        return *self.env.step(action)[:4], {"is_success": True}

keys = ["init=clone", "policy.hidden_sizes=[16]", "steps=8", "schedule.final_episodes=1"]
tuned = imitation.train(lambda: Succeeding(gymnasium.make("Pendulum-v1")), arrays, keys)
assert tuned.summary["success_rate"] == 1
assert abs(tuned.policy.act([1, 0, 0]) - run.policy.act([1, 0, 0])) < 1e-6
"""


def test_the_citation_has_the_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text()
