"""Runs every command and Python block of the manual, page by page, at a small budget."""

import configparser
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import write_keys

import imitation
from imitation.demos.selection import BUNDLED
from imitation.envs.rendering import gl_variables
from imitation.experts.person.page import Event, Page
from tests.demo_files import d4rl, pickled
from tests.robot_files import lerobot_dataset
from tests.support import ROOT, case, imitate

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
QUICK_PAGES = (
    "README.md",
    "cloning.md",
    "extending.md",
    "motion.md",
    "python.md",
    "robots.md",
    "runs.md",
    "tutorial.md",
    "robot-tutorial.md",
)
SMALL = [
    *("steps=64", "++guidance.warm_start_updates=0", "++env.kwargs.max_episode_steps=200"),
    *("schedule.evaluate_every=1e9", "schedule.checkpoint_every=1e9"),
    *("schedule.episodes=1", "schedule.final_episodes=1"),
]


def blocks(page):
    return re.findall(r"^```(bash|python)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def run_line(words, monkeypatch):
    if words[0].startswith("PYTHONPATH="):
        monkeypatch.syspath_prepend(words.pop(0).partition("=")[2])
    if "expert=person" in words:  # Who stops at once. tests/experts plays in a browser.
        monkeypatch.setattr(Page, "next_event", lambda *_: Event(tab="", command="stop"))
        for name, value in gl_variables().items():
            monkeypatch.setenv(name, value)
    match words:
        case ["imitate", "train", *arguments] if any(a.startswith("resume=") for a in arguments):
            assert imitate("train", *(re.sub(r"steps=.*", "steps=576", a) for a in arguments)) == 0
        case ["imitate", "train", *arguments]:
            # A sweep keeps one axis whole, and the first value of the others.
            swept = [a for a in arguments if "," in a][1:]
            arguments = [a.partition(",")[0] if a in swept else a for a in arguments]
            arguments = [a for a in arguments if not a.startswith("steps=")]
            small = SMALL + ["hydra.sweeper.n_trials=1", "repeats=1"] * ("search=gail" in arguments)
            if {"agent=bc", "env=none"} & set(arguments):
                small = [*(a for a in small if not a.startswith("steps=")), "agent.updates=2"]
            small = [a for a in small if "env=none" not in arguments or "env." not in a]
            flags = arguments[-2:] if "--cfg" in arguments else []
            try:
                assert (
                    imitate("train", *arguments[: len(arguments) - len(flags)], *small, *flags) == 0
                )
            except SystemExit as stop:
                assert flags and not stop.code
        case ["imitate", "dashboard", *_]:
            import wandb_workspaces.workspaces as workspaces

            monkeypatch.setattr(workspaces.Workspace, "save", lambda view: view)
            monkeypatch.setattr(workspaces.Workspace, "url", "unpublished")
            assert imitate(*words[1:]) == 0
        case ["imitate", "evaluate", *arguments] if "video=runner.gif" in arguments:
            assert imitate("evaluate", arguments[0]) == 0  # tests/motion films, where GL works.
        case ["imitate", *arguments]:
            assert imitate(*arguments) == 0
        case ["make", target]:
            assert f"\n{target}:" in (ROOT / "Makefile").read_text()
        case ["python", "scripts/benchmark.py", *arguments]:  # tests/test_benchmark.py runs it.
            import benchmark

            monkeypatch.setattr(sys, "argv", ["benchmark.py", *arguments])
            assert benchmark.parse_arguments()
        case _:  # Installing needs the network: scripts/check_installs.py does it.
            assert words[:2] in (["pip", "install"], ["source", ".venv/bin/activate"])


@pytest.mark.parametrize(
    "page",
    [case(page, quick=page.name in QUICK_PAGES) for page in filter(blocks, PAGES)],
    ids=lambda page: page.name,
)
def test_its_commands_run(page, pendulum_run, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    for folder in ("RUN", "SWEEP/job"):
        shutil.copytree(pendulum_run, folder)
    shutil.copytree(ROOT / "docs" / "example", "docs/example")
    shutil.copy("docs/example/rover.py", ".")
    for name in ("demos.npz", "rollouts.npz"):
        shutil.copy(BUNDLED / "pendulum.npz", name)
    env = "walker2d" if page.name == "README.md" else "hopper"
    pickled(4)(Path("mine.pkl"), d4rl(imitation.load_demos(BUNDLED / f"{env}.npz")[:1]))
    lerobot_dataset("my_lerobot_dataset")
    for language, text in blocks(page):
        if language == "python":
            exec(text, {"observation": imitation.load_demos("demos.npz")[0].observations[0]})
            continue
        for line in text.replace("\\\n", " ").splitlines():
            run_line(shlex.split(line, comments=True), monkeypatch)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_its_links_scripts_and_extras_exist(page):
    text, setup = page.read_text(), configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)
    assert all((ROOT / script).exists() for script in re.findall(r"scripts/\w+\.py", text))
    for extras in re.findall(r"(?:imitation-hydra|'\.)\[(.*?)\]", text):
        assert set(extras.split(",")) <= set(setup["options.extras_require"])


def test_the_reference_of_keys_is_up_to_date_and_explains_each():
    assert write_keys.PAGE.read_text() == write_keys.page(), "Run scripts/write_keys.py."
    assert "` |  |" not in write_keys.page()


@each_page
def test_the_keys_that_it_names_exist(page):
    groups = "agent|reward_model|discriminator|guidance|policy|demos|schedule|env|logger"
    text = page.read_text()
    if page.name == "migrating.md":  # The first column has other libraries' keys.
        text = re.sub(r"(?m)^\|[^|]*", "", text)
    named = set(re.findall(rf"`((?:{groups})\.[a-z_]+)[`=]", text))
    assert {key for key in named if f"`{key}`" not in write_keys.page()} == set()


def test_the_default_is_in_eight_files_of_900_lines_at_most():
    section = (ROOT / "docs" / "architecture.md").read_text().partition("## The default in")[2]
    files = re.findall(r"^\| (imitation/\S+\.py) \|", section, re.MULTILINE)
    assert len(files) == 8
    assert sum((ROOT / name).read_text().count("\n") for name in files) <= 900
