"""Times one SAC update, eager and compiled, and its matrix products alone in torch.

usage: products.py [overrides]
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from imitation.config.composition import compose_config
from imitation.jobs.build import build

ROUNDS, CALLS = 30, 20  # The three take turns, so that they share the machine's moods.


class Products(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.calls: list[tuple[Any, ...]] = []

    def __torch_dispatch__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = function(*args, **kwargs or {})
        if function.overloadpacket.__name__ in ("mm", "addmm", "bmm", "baddbmm"):
            left, right = (each.detach() for each in args[-2:])
            product = torch.mm if left.ndim == 2 else torch.bmm
            self.calls.append((product, left, right, torch.empty_like(result)))
        return result

    def repeat(self) -> None:
        for product, left, right, out in self.calls:
            product(left, right, out=out)


def update(*overrides: str) -> Callable[[], Any]:
    agent: Any = (algorithm := build(compose_config(list(overrides))).algorithm).agent
    learn_from, seen = agent.learn_from, []
    agent.learn_from = lambda *arguments: seen.append(arguments) or learn_from(*arguments)  # type: ignore[func-returns-value]
    while algorithm.env_steps < 512:
        algorithm.round()
    return lambda: learn_from(*seen[-1])


def microseconds(call: Callable[[], Any]) -> float:
    start = time.thread_time()
    for _ in range(CALLS):
        call()
    return (time.thread_time() - start) / CALLS * 1e6


if __name__ == "__main__":
    eager, compiled = (update(*sys.argv[1:], f"compile={mode}") for mode in ("false", "true"))
    with Products() as products:
        eager()
    calls = {"Its matrix products alone": products.repeat, "Compiled": compiled, "Eager": eager}
    rounds = [[microseconds(call) for call in calls.values()] for _ in range(ROUNDS)]
    times = [median(column) for column in zip(*rounds, strict=True)]
    rows = [[n, f"{t:,.0f}", f"{t / times[0]:.2f}"] for n, t in zip(calls, times, strict=True)]
    table = [["One SAC update", "Microseconds", "Times its products"], *rows]
    Path("summary.json").write_text(json.dumps({"table": table}))
