"""Following the overrides that a message prints, word for word, gives the right reading."""

import json
import re
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from imitation import load_demos
from imitation.demos.episodes import digest
from imitation.demos.selection import BUNDLED
from tests.demo_files import d4rl, flags, flat, pickled, write_npz
from tests.support import imitate


@cache
def expert(env="hopper"):
    return load_demos(BUNDLED / f"{env}.npz")[:4]


def advice(capsys, overrides):
    """The overrides that the first finding prints. Episodes without an error go to read.npz."""
    capsys.readouterr()
    Path("read.npz").unlink(missing_ok=True)
    imitate("check", "demos.path=demos", "format=json", "replay=0", "out=read.npz", *overrides)
    findings = json.loads(capsys.readouterr().out)["findings"]
    message = "".join(f["message"] for f in findings[:1] if "If there are more" not in f["message"])
    return re.findall(r"(demos\.[\w.]+)=(\S+?)[.,]?(?:\s|$)", message)


def followed(capsys, *given):
    """The episodes, once each message has been obeyed and none is left."""
    overrides = {override.partition("=")[0]: override for override in given}
    for _ in range(3):
        if not (printed := advice(capsys, overrides.values())):
            return load_demos("read.npz")
        overrides |= {key: f"{key}={value}" for key, value in printed}
    raise AssertionError(f"The advice does not end: {overrides}")


def with_states(change, episodes=None):
    tree = d4rl(episodes or expert())
    return tree | {key: change(tree[key]) for key in ("observations", "next_observations")}


def with_holes(episodes, numbers):
    holed = [replace(episode, rewards=episode.rewards.copy()) for episode in episodes]
    for number in numbers:
        holed[number].rewards[3] = np.nan
    return d4rl(holed)


def plain(episodes, **others):
    return flat(episodes, "obs", "actions", "rewards", **others)


def stale(rows):
    def spoilt(e):
        return replace(e, observations=np.r_[e.observations[500::50][:rows], e.observations[rows:]])

    return d4rl([*map(spoilt, expert())])


def shifted(shift):
    return d4rl([replace(e, actions=np.roll(e.actions, shift, 0)) for e in expert()])


def pieces():
    return [e.part(start, start + 50) for e in expert() for start in range(0, 1000, 100)]


def with_columns(value, *columns):
    return with_states(lambda states: np.insert(states, columns, value, axis=1))


def cut(start, stop=1000):
    return [episode.part(start, stop) for episode in expert()]


def first_rows_missing():
    tree = d4rl(expert())
    tree["observations"][::1000] = np.nan
    return tree


def in_parallel(episodes):
    names = ("observations", "actions")
    steps = {key: np.stack([getattr(e, key) for e in episodes], axis=1) for key in names}
    return [{key: rows[step] for key, rows in steps.items()} for step in range(len(episodes[0]))]


def stopped_envs():
    """Two envs, each of which finished an episode and began another."""
    a, b, c, d = expert()
    trees = [d4rl([first, second.part(0, 300)]) for first, second in ((a, c), (b, d))]
    tree = {key: np.stack([each[key] for each in trees], axis=1) for key in trees[0]}
    tree["timeouts"][-1] = False
    return tree


CASES = {  # The file, the overrides already given, and the right episodes.
    "a clock": (lambda: with_columns(1, 11), "", expert),
    "many columns": (lambda: with_columns(1, *[11] * 20), "", expert),
    "a clock, and a column dropped": (lambda: with_columns(1, 0, 11), "drop_columns=[0]", expert),
    "empty columns": (lambda: with_columns(np.nan, 2, 5), "drop_columns=[2]", expert),
    "empty first rows": (first_rows_missing, "", lambda: cut(1)),
    "a hole": (lambda: with_holes(expert(), [2]), "drop_episodes=[0]", lambda: expert()[1::2]),
    "many holes": (lambda: with_holes(pieces(), range(0, 40, 2)), "", lambda: pieces()[1::2]),
    "no boundaries": (lambda: plain(expert()), "", expert),
    "no boundaries, a step skipped": (lambda: plain(expert()), "skip_steps=1", lambda: cut(1)),
    "flags on first rows": (
        lambda: plain(expert(), done=np.roll(flags(expert()), 1)),
        "terminated=false",
        expert,
    ),
    "a stale row": (lambda: stale(1), "", lambda: cut(1)),
    "two stale rows": (lambda: stale(2), "skip_steps=1", lambda: cut(2)),
    "late actions": (lambda: shifted(1), "", lambda: cut(0, 999)),
    "a needless shift": (lambda: d4rl(expert()), "shift_actions=1", expert),
    "time first": (lambda: in_parallel(expert()), "", expert),
    "stopped envs": (stopped_envs, "", lambda: expert()[:2]),
}


@pytest.mark.parametrize("case", CASES)
def test_a_finding_s_override_gives_the_right_episodes(capsys, case):
    make, given, right = CASES[case]
    pickled(4)(Path("demos"), make())
    env = [] if case in ("time first", "empty columns") else ["env=hopper"]
    episodes = followed(capsys, *env, *(f"demos.{each}" for each in given.split()))
    assert digest(episodes) == digest(right())


def test_episodes_read_as_steps_are_not_cured_by_dropping_columns(capsys):
    episodes = [episode.part(0, 5) for episode in expert()]
    write_npz(Path("demos"), {"obs": np.stack([e.observations for e in episodes])})
    read = followed(capsys, "env=hopper", "demos.layout=steps")
    assert digest(read) == digest([replace(e, actions=None) for e in episodes])


def test_the_env_finds_resets_that_the_file_alone_does_not_show(capsys):
    """Acrobot moves as far in a step as in a reset, and ends long before the time limit."""
    episodes = load_demos(BUNDLED / "acrobot.npz")[:7]
    write_npz(Path("demos"), plain(episodes))
    assert [*map(len, followed(capsys, "env=acrobot"))] == [*map(len, episodes)]


def write_headerless(kind, tables):
    names = {"numbered": "{}", "named": "{1}"}.get(kind, "episode_{}")
    files = {names.format(i, "abcdefgh"[i]): rows for i, rows in enumerate(tables)}
    if kind == "npz":
        return write_npz(Path("demos"), files)
    if kind == "wrapped":
        return pickled(4)(Path("demos"), {"env": "Pendulum-v1", "data": files})
    root = Path("demos/logs" if kind == "nested" else "logs" if kind == "zip" else "demos")
    root.mkdir(parents=True)
    for name, rows in files.items():
        np.savetxt(root / f"{name}.csv", rows, delimiter=",")
    if kind == "zip":
        with zipfile.ZipFile("demos", "w") as archive:
            for path in root.iterdir():
                archive.write(path)
    return None


@pytest.mark.parametrize("count", [1, 3, 8])
@pytest.mark.parametrize("kind", ["folder", "numbered", "named", "nested", "zip", "npz", "wrapped"])
def test_numbers_name_the_columns_of_each_file_and_not_the_files(capsys, kind, count):
    episodes = [episode.part(0, 10) for episode in load_demos(BUNDLED / "pendulum.npz")[:count]]
    write_headerless(kind, [np.c_[e.observations, e.actions] for e in episodes])
    for fields in (
        {"observations": "0:3", "actions": 3},
        {"observations": [0, 1, 2], "actions": -1},
    ):
        assert digest(load_demos("demos", fields=fields)) == digest(episodes)
    if kind in ("folder", "numbered", "named", "nested", "zip", "npz") and count == 8:
        assert digest(followed(capsys)) == digest(episodes)


def test_numbers_still_name_the_arrays_of_an_npz():
    states, actions = np.random.default_rng(0).normal(size=(2, 9, 2))
    np.savez("demos.npz", states, actions)
    (episode,) = load_demos("demos.npz", fields={"observations": 0, "actions": 1})
    assert np.array_equal(episode.observations, states) and np.array_equal(episode.actions, actions)
