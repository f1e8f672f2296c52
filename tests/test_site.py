import re
import shutil
import subprocess
import sys
from pathlib import Path

import imitation
from tests.support import ROOT


def test_the_manual_builds_with_every_public_name_and_a_broken_link_fails_it():
    for name in (
        "imitation",
        "scripts",
        "mkdocs.yml",
        "README.md",
        "CONTRIBUTING.md",
        "CHANGELOG.md",
    ):
        Path(name).symlink_to(ROOT / name)
    shutil.copytree(ROOT / "docs", "docs")
    with Path("docs/runs.md").open("a") as page:
        page.write("\n[A page](nowhere.md) and [a section](methods.md#nowhere).\n")
    command = [sys.executable, "-m", "mkdocs", "build"]
    built = subprocess.run(command, capture_output=True, text=True)
    # It writes the whole site before it fails, and these two links must be its only reasons.
    assert built.returncode == 1 and "Aborted with 2 warnings" in built.stdout + built.stderr
    assert "'nowhere.md'" in built.stderr and "'#nowhere'" in built.stderr, built.stderr
    headings = re.findall(r'<h\d id="imitation\.([\w.]+)"', Path("build/site/api.html").read_text())
    assert {*imitation.__all__, "Policy.reset"} <= set(headings)
