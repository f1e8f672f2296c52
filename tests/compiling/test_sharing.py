"""Kernels that two threads share."""

import ctypes
import threading
import time
from contextlib import closing

import numpy as np
import torch
from torch.nn import functional

from imitation import Stream, compiled
from imitation.compiling import Compiler, helper
from tests.compiling.test_operations import random
from tests.support import CPU


def halved(x, y, weights):
    """Products by matrices and by rows, loops of one axis and of several, and sums along each."""
    hidden = functional.layer_norm(x @ weights, (64,)).tanh()
    sums = [hidden.sum(axis) for axis in (0, 1, 2, (0, 1), (1, 2))]
    turned = x[0].t() @ y[1], x.mT @ y, x[:, :33] @ weights, x[0, :95] @ weights[0]
    return [hidden, *sums, hidden.amax(2), *turned, (x * y).exp(), x[:, 1:, ::2] + y[:, :-1, 1::2]]


def test_halves_give_the_same_bits_whoever_does_them_and_whenever():
    class Owner:
        step = compiled(lambda self, *tensors: halved(*tensors))

        def __init__(self, has_helper):
            self.stream, self.compiler = Stream(0, "test"), Compiler(True, has_helper=has_helper)
            self.compiler.plan(0, CPU)

    alone, shared, rng = Owner(False), Owner(True), np.random.default_rng(0)
    with closing(shared.compiler):
        for seed in range(100):
            given = random(2, 96, 64, seed=seed), random(2, 96, 64), random(2, 64, 64, seed=1) / 8
            time.sleep(rng.choice([0, 0.002]))  # In which the helper falls asleep.
            results = shared.step(*given)
            torch.testing.assert_close(results, alone.step(*given), rtol=0, atol=0)
            torch.testing.assert_close(results, halved(*given), rtol=1e-3, atol=1e-3)
        assert "eager" not in shared.compiler.shapes.values()
        (thread,) = (each for each in threading.enumerate() if each.name.startswith("helper"))
    assert not thread.is_alive()


def test_a_helper_that_keeps_the_run_waiting_is_rested(monkeypatch):
    clock = [100.0]
    monkeypatch.setattr(helper.time, "monotonic", lambda: clock[0])

    def after_a_wait_of(seconds):
        each._longest_wait.value = int(seconds * 1e9)
        return each.summon(lambda team: None)

    with closing(each := helper.Helper()):
        assert isinstance(after_a_wait_of(0.03), ctypes.c_void_p)  # Once is forgiven.
        assert after_a_wait_of(0.03) is None
        clock[0] += 0.11
        assert after_a_wait_of(0) is not None
