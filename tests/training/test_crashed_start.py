"""Someone who is writing a method gives the same command until it works."""

import pytest

from imitation.rewards import GAIL
from tests.support import TINY, imitate, outcome, summary_of

COMMAND = ["train", "env=pendulum", *TINY["sac"], "hydra.run.dir=run"]


def crash(monkeypatch, method, when=lambda *_: True):
    original = getattr(GAIL, method)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(GAIL, method, lambda *given: 1 / 0 if when(*given) else original(*given))
        imitate(*COMMAND, "seed=1")
    assert summary_of("run")["status"] == "failed"


@pytest.mark.parametrize("method", ["pretrain", "learn"])
def test_a_crash_at_the_start_leaves_no_trace_in_the_next_run(pendulum_run, monkeypatch, method):
    crash(monkeypatch, method)
    assert imitate(*COMMAND) == 0
    assert outcome("run") == outcome(pendulum_run)


def test_a_later_crash_keeps_its_folder(monkeypatch, capsys):
    crash(monkeypatch, "learn", lambda _, replay: replay.added > 128)
    assert imitate(*COMMAND) == 1 and "already holds a run" in capsys.readouterr().err
