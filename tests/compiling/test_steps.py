"""What a step may do, what happens when it does more, and the cache."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from imitation import Adam, Stream, compiled
from imitation.compiling import Compiler, steps
from imitation.compiling.cache import cache_folder, load_library
from imitation.errors import NonFiniteError
from tests import forking
from tests.support import CPU, ROOT, imitate, summary_of


def learner(loss, mode=True):
    class Learner:
        factor, __hash__ = 1, None  # As in a dataclass that compares by value.

        @compiled
        def step(self, rows, rate_scale=1.0):
            return self.optimizer.minimize(loss(self, rows), rate_scale)

    own = Learner()
    own.stream, own.compiler = Stream(0, "test"), Compiler(mode)
    own.weights, own.count = torch.ones(3, requires_grad=True), 0
    own.layer = torch.nn.Module()
    own.layer.shift = torch.zeros(3)
    own.optimizer = Adam("test", [own.weights], 0.1)
    own.compiler.plan(0, CPU)
    return own


def plain(own, rows):
    return (own.weights - rows + own.stream.normal(rows) + own.layer.shift).square().sum()


def counting(own, rows):
    own.count += 1
    return plain(own, rows) * own.count


def rebinding(own, rows):
    own.layer.shift = 0.9 * own.layer.shift + rows
    return plain(own, rows)


def replacing_data(own, rows):
    own.layer.shift.data = own.layer.shift + 1
    return plain(own, rows)


def with_backward(own, rows):
    plain(own, rows).backward()
    return plain(own, rows)


def trained(own, between=lambda own: None):
    losses = []
    for call in range(4):
        losses.append(own.step(torch.arange(3.0) * call, 1 / (1 + call)))
        between(own)
    return [*losses, own.weights.detach(), own.count, own.stream.seed()]


@pytest.mark.parametrize(
    ("loss", "reason"),
    [
        (plain, None),
        (lambda own, x: plain(own, x) * (2 if x.sum() > 1 else 1), "reads a tensor's value"),
        (lambda own, x: plain(own, x) * float(x.numpy().sum()), "into Python or numpy"),
        (lambda own, x: plain(own, x) * x.tolist()[1], "into Python or numpy"),
        (lambda own, x: plain(own, x + torch.from_numpy(np.ones(3))), "makes a tensor of"),
        (lambda own, x: plain(own, x) * int(own.stream.integers(1, 9, 1)[0]), "draws rows"),
        (lambda own, x: plain(own, x + 0 * torch.rand(3)), "torch's own generator"),
        (lambda own, x: plain(own, x.sort().values), "the operation sort"),
        (lambda own, x: plain(own, x.add_(1)), "changes one of its arguments"),
        (counting, "it changes self.count"),
        (rebinding, "it changes self.layer"),
        (replacing_data, "replaces a tensor's data"),
        (lambda own, x: plain(own, x) * (1 + 0 * np.random.rand()), "a global generator"),
        (lambda own, x: plain(own, x * torch.arange(3.0).mul_(0.5)), None),
        (with_backward, "calls backward()"),
    ],
)
def test_a_step_is_compiled_rightly_or_runs_eager_with_one_line(loss, reason, caplog):
    torch.testing.assert_close(trained(learner(loss)), trained(learner(loss, False)))
    lines = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    assert len(lines) == bool(reason) and all(reason in line for line in lines)


@pytest.mark.parametrize(
    ("between", "reason"),
    [
        (lambda own: setattr(own, "count", own.count + 1), "self.count, which changes"),
        (lambda own: setattr(own.layer, "shift", own.layer.shift + 1), "self.layer, which"),
        (lambda own: setattr(own.weights, "data", own.weights.data * 2), "was replaced"),
        (lambda own: setattr(own.optimizer, "learning_rate", 0), "self.optimizer, which"),
        (lambda own: setattr(own, "factor", 5), "self.factor, which"),
        (lambda own: own.layer.shift.add_(1), None),
        (lambda own: setattr(own, "unread", object()), None),
    ],
)
def test_a_change_between_calls_is_never_missed(between, reason, caplog):
    def loss(own, rows):
        return plain(own, rows) * (own.factor + own.count)

    torch.testing.assert_close(
        trained(learner(loss), between), trained(learner(loss, False), between)
    )
    assert reason in caplog.text if reason else "eager" not in caplog.text


def test_a_step_that_adds_an_attribute_is_refused_and_the_recording_leaves_none(caplog):
    def remembering(own, rows):
        own.seen = [*vars(own).get("seen", ()), 1]
        return plain(own, rows)

    own = learner(remembering)
    own.step(torch.ones(3))
    assert own.seen == [1] and "it changes self.seen" in caplog.text


def test_a_torch_without_a_private_name_only_stops_the_compiling(monkeypatch, caplog):
    for name in ("programs", "recording", "source", "comparing"):
        monkeypatch.delitem(sys.modules, f"imitation.compiling.{name}", raising=False)
    monkeypatch.setitem(sys.modules, "torch._decomp", None)
    runpy.run_path(steps.__file__)  # All that `import imitation.compiling` loads.
    torch.testing.assert_close(trained(learner(plain)), trained(learner(plain, False)))
    assert caplog.text.count("runs eager, because it could not be compiled") == 1


def test_only_the_first_shapes_are_compiled_also_after_a_resume():
    first, resumed = learner(plain), learner(plain)
    first.step(torch.ones(3))
    resumed.compiler.load_state_dict({"shapes": first.compiler.shapes})
    assert resumed.step(torch.ones(2, 3)) > 0 and not resumed.compiler.has_updated
    assert resumed.step(torch.ones(3)) > 0 and resumed.compiler.has_updated


def test_arguments_in_another_arrangement_get_a_program_of_their_own():
    def loss(own, rows):
        first, second = (torch.zeros(3) if rows[key] is None else rows[key] for key in "ab")
        return plain(own, first - 2 * second)

    x, y = torch.ones(3), torch.arange(3.0)
    calls = [{"a": x, "b": y}, {"b": y, "a": x}, {"a": x, "b": None}, {"a": None, "b": x}]
    sides = [[own.step(rows) for rows in calls] for own in (learner(loss), learner(loss, False))]
    torch.testing.assert_close(*sides)


def test_a_marked_loss_keeps_its_gradient(caplog):
    own = learner(plain)
    own.optimizer.minimize(compiled(plain)(own, torch.zeros(3)))
    assert "needs a gradient" in caplog.text and (own.weights != 1).all()


def test_a_compiled_loss_that_is_not_finite_is_named():
    own = learner(plain)
    own.step(torch.ones(3))
    with pytest.raises(NonFiniteError, match="The test loss"):
        own.step(torch.full((3,), torch.inf))


def test_a_users_agent_and_networks_are_compiled_and_one_without_the_mark_is_told_so(
    monkeypatch, capsys
):
    example = ROOT / "docs" / "example"
    monkeypatch.syspath_prepend(example)
    common = ["--config-dir", example, "env=cartpole", "reward_model=env", "compile=true"]
    common += ["steps=1024", "schedule.final_episodes=1", "schedule.episodes=1", "policy=fourier"]
    assert imitate("train", *common, "agent=reinforce", "hydra.run.dir=marked") == 0
    assert summary_of("marked")["compiled"] and "eager" not in capsys.readouterr().out
    monkeypatch.syspath_prepend(ROOT / "tests" / "stored" / "1.0" / "example")
    monkeypatch.delitem(sys.modules, "reinforce")
    assert imitate("train", *common, "agent=reinforce", "hydra.run.dir=unmarked") == 0
    del sys.modules["reinforce"]
    assert capsys.readouterr().out.count("reinforce runs eager, because no method") == 1
    assert not summary_of("unmarked")["compiled"]


def source(answer):
    return f'extern "C" int answer() {{ return {answer}; }}'


def answer_in_a_new_process(number):
    code = "import sys; from imitation.compiling.cache import load_library as load;"
    code += "print(load(sys.argv[1]).answer())"
    return forking.Forked([sys.executable, "-c", code, source(number)], stdout=subprocess.PIPE)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("IMITATION_CACHE", str(tmp_path / "cache"))


def test_parallel_jobs_build_once_and_a_damaged_entry_is_rebuilt(empty_cache, monkeypatch):
    Path("c++").write_text('#!/bin/sh\necho "$@" >> calls\nexec c++ "$@"\n')
    Path("c++").chmod(0o755)
    monkeypatch.setenv("CXX", "./c++")
    jobs = [answer_in_a_new_process(7) for _ in range(2)]
    assert [job.communicate()[0] for job in jobs] == [b"7\n"] * 2
    assert Path("calls").read_text().count("-shared") == 1
    (entry,) = cache_folder().glob("*.so")
    os.truncate(entry, entry.stat().st_size // 2)
    assert load_library(source(7)).answer() == 7
    assert Path("calls").read_text().count("-shared") == 2


def test_other_code_or_another_cpu_has_an_entry_of_its_own(empty_cache, monkeypatch):
    assert [load_library(source(number)).answer() for number in (1, 2)] == [1, 2]
    monkeypatch.setenv("CXX", "c++ -DANOTHER_INSTRUCTION_SET")
    load_library(source(1))
    assert len([*cache_folder().glob("*.so")]) == 3


def test_a_cache_that_cannot_be_written_only_costs_time(monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("IMITATION_CACHE", "file/cache")
    assert load_library(source(5)).answer() == 5
