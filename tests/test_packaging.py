"""The sdist and the wheel hold all that a run needs. scripts/check_installs.py goes further."""

import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

from imitation import __version__
from tests.support import ROOT, TINY, summary_of


def test_the_wheel_built_from_the_sdist_trains_outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    left_out = shutil.ignore_patterns(".*", "outputs", "build", "dist", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, "source", ignore=left_out)
    subprocess.run([sys.executable, "-m", "build", "-nxq", "-o", "dist", "source"], check=True)
    (wheel,) = Path("dist").glob(f"imitation_hydra-{__version__}-*.whl")
    names = set(zipfile.ZipFile(wheel).namelist())
    assert {f"imitation/{p.relative_to(ROOT)}" for p in ROOT.glob("conf/**/*.yaml")} <= names
    assert {str(p.relative_to(ROOT)) for p in ROOT.glob("imitation/**/*.py")} <= names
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


def test_the_citation_has_the_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text()
