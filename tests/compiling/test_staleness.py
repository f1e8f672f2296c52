"""A compiled step never goes on with a Python value that has changed."""

import os
import platform
import runpy
import sys
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from omegaconf import OmegaConf

from imitation import AdversarialRewardModel, ImitationError, check_method
from imitation.compiling import cache, steps
from imitation.compiling.lowering import FORMULAS
from tests.compiling.test_steps import learner, plain, source, trained
from tests.support import bits, build, finish, tiny
from tests.support import trained as trained_run

WEIGHT = 1.0


class Helper:
    shared = 1.0

    def __init__(self):
        self.weight, self.unread = 1.0, 0

    @property
    def doubled(self):
        return 2 * self.weight

    def next(self):
        self.weight += 1
        return self.weight


@dataclass(slots=True)
class Slotted:
    weight: float = 1.0


def attribute(holder, read=lambda holder: holder.weight, key="weight"):
    return partial(read, holder), partial(setattr, holder, key)


def item(holder, key=0):
    return lambda: float(holder[key]), partial(holder.__setitem__, key)


def closure():
    weight = 1.0

    def change(value):
        nonlocal weight
        weight = value

    return lambda: weight, change


def default():
    def read(weights=[1.0]):  # noqa: B006
        return weights[0]

    return read, partial(read.__defaults__[0].__setitem__, 0)


def by_a_computed_name():
    helper, name = Helper(), "thgiew"[::-1]
    return lambda: getattr(helper, name), partial(setattr, helper, name)


def variable_of_the_process():
    return lambda: float(os.environ["WEIGHT"]), lambda value: os.environ.update(WEIGHT=str(value))


PLACES = {
    "helper": lambda: attribute(Helper()),
    "property": lambda: attribute(Helper(), lambda helper: helper.doubled),
    "hiding its class's": lambda: attribute(Helper(), lambda helper: helper.shared, "shared"),
    "class": lambda: attribute(Helper, lambda kind: kind().shared, "shared"),
    "slots": lambda: attribute(Slotted()),
    "namespace": lambda: attribute(SimpleNamespace()),
    "config": lambda: attribute(OmegaConf.create({"weight": 1.0})),
    "network": lambda: attribute(torch.nn.Identity()),
    "global": lambda: attribute(sys.modules[__name__], lambda _: WEIGHT, "WEIGHT"),
    "dict": lambda: item({}),
    "deque": lambda: item(deque([1.0])),
    "array": lambda: item(np.ones(2)),
    "closure": closure,
    "default": default,
    "computed name": by_a_computed_name,
    "environ": variable_of_the_process,
}


@pytest.mark.parametrize("place", PLACES)
def test_a_changed_value_is_noticed_before_the_next_call(place, caplog, monkeypatch):
    monkeypatch.setenv("WEIGHT", "1")
    sides = []
    for mode in (True, False):
        read, change = PLACES[place]()
        if place != "hiding its class's":
            change(1.0)
        own = learner(lambda own, rows, read=read: plain(own, rows) * read(), mode)
        own.step(torch.ones(3), 1.0), own.step(torch.ones(3), 1.0)
        assert "eager" not in own.compiler.shapes.values()
        change(5.0)
        sides.append(trained(own))
        change(1.0)
    torch.testing.assert_close(*sides)
    assert "which changes between calls" in caplog.text


def test_a_helper_that_the_step_advances_is_put_back_and_one_unread_costs_nothing(caplog):
    def run(read, mode):
        own = learner(lambda own, rows: plain(own, rows) * read(own.helper), mode)
        own.helper = Helper()
        return trained(own, lambda own: setattr(own.helper, "unread", object()))

    torch.testing.assert_close(*(run(lambda helper: helper.weight, m) for m in (True, False)))
    assert "eager" not in caplog.text
    torch.testing.assert_close(run(Helper.next, True), run(Helper.next, False))
    assert "Helper.weight in Python" in caplog.text


def test_a_checkpoint_between_a_change_and_the_next_call_resumes_eager_too():
    read, change = closure()
    own = learner(lambda own, rows: plain(own, rows) * read())
    own.step(torch.ones(3))
    change(2.0)
    assert [*own.compiler.state_dict()["shapes"].values()] == ["eager"]


def from_a_file():
    return float(Path("weight").read_text())


def test_a_value_that_python_does_not_show_is_caught_by_the_next_comparison(caplog, monkeypatch):
    monkeypatch.setattr(steps, "COMPARE_USERS_EVERY", 4)
    sides = []
    for mode in (True, False):
        Path("weight").write_text("1")
        own = learner(lambda own, rows: plain(own, rows) * from_a_file(), mode)
        trained(own)
        Path("weight").write_text("5")
        sides.append(trained(own))
    torch.testing.assert_close(*sides)
    assert caplog.text.count("its compiled form gives other numbers") == 1


def test_a_wrong_formula_is_caught_before_it_moves_a_weight(caplog, monkeypatch):
    monkeypatch.setitem(FORMULAS, "tanh", FORMULAS["exp"])
    sides = [learner(lambda own, x: plain(own, x.tanh()), mode) for mode in (True, False)]
    assert bits(trained(sides[0])) == bits(trained(sides[1]))
    assert "gives other numbers" in caplog.text


@dataclass(kw_only=True, eq=False)
class Weighted(AdversarialRewardModel):
    state = ("turns",)

    turns = 0

    def setup(self):
        self.helper = Helper()
        return super().setup()

    def learn(self, replay):
        self.turns += 1
        self.helper.weight = 1.0 if self.turns < 3 else 5.0
        Path("weight").write_text(str(self.helper.weight))
        return super().learn(replay)

    def objective(self, expert, agent, outputs, metrics):
        return self.weight() * (outputs[1].sigmoid().mean() - outputs[0].sigmoid().mean())

    def weight(self):
        return self.helper.weight


class Hiding(Weighted):
    def weight(self):
        return from_a_file()


@pytest.mark.long
def test_check_method_names_a_step_that_would_go_stale_and_passes_one_that_turns_eager(caplog):
    check_method(Weighted, overrides=["steps=384"])
    assert "Weighted.learn_from runs eager, because it reads Weighted.helper.weight" in caplog.text
    with pytest.raises(ImitationError, match="learn_from gives other numbers"):
        check_method(Hiding, overrides=["steps=384"])


@pytest.mark.long
def test_our_steps_agree_in_every_call_and_comparing_them_changes_no_bit(monkeypatch):
    overrides = [*tiny("sac", "gail"), "guidance=bc", "guidance.warm_start_updates=9"]
    rarely = trained_run(*overrides, "compile=true")
    monkeypatch.setattr(steps, "COMPARE_EVERY", 1)
    always = build(*overrides, "compile=true")
    always.pretrain()
    assert bits(finish(always)) == bits(rarely)
    assert [*always.compiler.disagreements.values()] == [0] * 5
    assert not any(each.runs_users_code for _, each in always.compiler._programs.values())


@pytest.mark.parametrize(
    ("machine", "flag"), [("AMD64", "-march"), ("x86_64", "-march"), ("arm64", "-mcpu")]
)
def test_each_machine_gets_the_flag_that_its_compiler_knows(machine, flag, monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: machine)
    assert f"{flag}=native" in runpy.run_path(cache.__file__)["FLAGS"]


def test_builders_that_no_lock_holds_apart_write_files_of_their_own(monkeypatch):
    Path("c++").write_text('#!/bin/sh\necho "$@" >> calls\nexec c++ "$@"\n')
    Path("c++").chmod(0o755)
    monkeypatch.setenv("CXX", "./c++")
    monkeypatch.setenv("IMITATION_CACHE", "cache")
    monkeypatch.setattr(cache, "FileLock", nullcontext)
    monkeypatch.setattr(cache, "_intact", lambda *_: None)
    with ThreadPoolExecutor() as pool:
        assert [each.answer() for each in pool.map(cache.load_library, [source(3)] * 2)] == [3, 3]
    assert len({line for line in Path("calls").read_text().splitlines() if "-shared" in line}) == 2
    assert [path.suffix for path in cache.cache_folder().iterdir()] == [".so"]
