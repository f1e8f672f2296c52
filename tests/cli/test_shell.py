"""What the command does before any work: help, mistakes, completion and the name clash."""

import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from imitation.cli import COMMANDS
from tests.support import imitate

SCRIPTS = Path(sys.executable).parent
HELPS = ["--help", *(f"{name} --help" for name in COMMANDS)]
MISTAKES = {
    "train env=hoper": "Did you mean hopper?",
    "train env=gym agent.gama=1": "Did you mean agent.gamma?",
    "train +stpes=5": "Did you mean steps?",
    "train hydra/launcher=joblb": "Did you mean joblib?",
    "train resume=nowhere": "not a run's folder",
    "evaluate run=nowhere": "not a run's folder",
    "record run=nowhere out=x": "not a run's folder",
    "export rnu=x": "Did you mean run?",
    "check demos.pth=x": "Did you mean demos.path?",
    "check frmat=json": "Did you mean format?",
}
HELP_WITH_RESUME = "train resume=nowhere --help"
WITHOUT_TORCH = """
import contextlib, io, json, sys
sys.modules["torch"] = None
from imitation.cli import main
for line in sys.argv[1:]:
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            code = main(line.split())
        except SystemExit as stop:
            code = stop.code or 0
    print(json.dumps([code, out.getvalue(), err.getvalue()]))
"""


@pytest.fixture(scope="module")
def without_torch(tmp_path_factory):
    """Each line's exit code, output and errors. One process answers all, since starting is slow."""
    lines = [*HELPS, HELP_WITH_RESUME, *MISTAKES]
    command, folder = [sys.executable, "-c", WITHOUT_TORCH, *lines], tmp_path_factory.mktemp("cwd")
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    return dict(zip(lines, map(json.loads, done.stdout.splitlines()), strict=True))


@pytest.mark.parametrize("line", HELPS)
def test_help_fits_a_screen_and_needs_no_torch(without_torch, line):
    code, output, _ = without_torch[line]
    lines = output.strip().splitlines()
    assert code == 0 and lines[0].startswith("usage: imitate")
    assert len(lines) <= 40 and max(map(len, lines)) <= 100
    assert any("imitate " in line for line in lines[1:])  # An example.


def test_asking_for_help_does_not_resume(without_torch):
    code, output, _ = without_torch[HELP_WITH_RESUME]
    assert code == 0 and output.startswith("usage: imitate train")


@pytest.mark.parametrize("line", MISTAKES)
def test_a_mistake_is_one_line_and_needs_no_torch(without_torch, line):
    code, _, errors = without_torch[line]
    assert code == 1 and errors.count("\n") == 1 and MISTAKES[line] in errors


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("imitate ex", ["export "]),
        ("imitate train env=ha", ["env=halfcheetah"]),
        ("imitate train -m reward_model=gail,ai", ["reward_model=gail,airl"]),
        ("imitate train agent=ppo agent.cl", ["agent.clip="]),
        ("imitate train hydra/launcher=j", ["hydra/launcher=joblib"]),
        ("imitate check demos.pa", ["demos.path="]),
        ("imitate evaluate format=", ["format=json", "format=text"]),
        ("imitate train demos.path=mi", []),
    ],
)
def test_completion_offers_commands_keys_and_options(monkeypatch, capsys, line, expected):
    monkeypatch.setenv("COMP_LINE", line)
    assert imitate("completion") == 0
    assert capsys.readouterr().out.splitlines() == expected


def test_tab_completes_in_bash():
    Path("mine.npz").touch()
    keyboard, terminal = pty.openpty()
    environment = os.environ | {"PATH": f"{SCRIPTS}:{os.environ['PATH']}", "TERM": "dumb"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    environment |= {"HISTFILE": os.devnull, "INPUTRC": os.devnull}
    with subprocess.Popen(["bash", "--norc", "-i"], env=environment, **streams) as shell:
        typed = "imitate tr\tenv=walk\t agent.gam\t1 demos.path=mi\t > line\x01echo \n"
        os.write(keyboard, f'eval "$(imitate completion)"\n{typed}exit\n'.encode())
        shell.wait(120)
    expected = "imitate train env=walker2d agent.gamma=1 demos.path=mine.npz\n"
    assert Path("line").read_text() == expected


def test_the_clash_with_the_other_imitation_is_explained(tmp_path):
    (record := tmp_path / "imitation-1.0.1.dist-info").mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: imitation\nVersion: 1.0.1\n")
    options = {"env": os.environ | {"PYTHONPATH": str(tmp_path)}, "capture_output": True}
    ours_on_top = subprocess.run([sys.executable, "-c", "import imitation"], **options)
    (tmp_path / "imitation").mkdir()
    (tmp_path / "imitation" / "__init__.py").touch()
    theirs_on_top = subprocess.run([SCRIPTS / "imitate", "train"], **options)
    assert theirs_on_top.returncode == 1 and b"Traceback" not in theirs_on_top.stderr
    for result in (ours_on_top, theirs_on_top):
        assert b"imitation 1.0.1 is installed beside imitation-hydra" in result.stderr
