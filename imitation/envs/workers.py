"""An object in another process, whose methods this one calls.

It is a plain subprocess, since multiprocessing's ways of starting one clash with the launchers'.
It ends when its input does, so it never outlives the run.
"""

import os
import pickle
import select
import signal
import subprocess
import sys
import time
import traceback
from contextlib import suppress
from typing import IO, Any

import cloudpickle

from imitation.errors import ImitationError

START = (
    "import pickle, sys; sys.path[:], task = pickle.load(sys.stdin.buffer); "
    "from imitation.envs.workers import serve; serve(task)"
)
PATIENCE = 5  # Seconds for an env to close.
ALERT = 0.001  # Seconds for which a core is kept awake for a message, since waking it is slow.


class Worker:
    """It answers one request at a time. A helper has a core to itself, and prints nothing."""

    def __init__(self, served: Any, first: Any = None, is_helper: bool = False) -> None:
        """`first` is a request that it works on as it starts."""
        self.is_helper, self._owes_answer = is_helper, first is not None
        task, pipe = packed((served, first, is_helper)), subprocess.PIPE
        self.process = subprocess.Popen(
            [sys.executable, "-c", START],
            stdin=pipe,
            stdout=pipe,
            stderr=subprocess.DEVNULL if is_helper else None,
            process_group=0,  # So Ctrl-C does not take an env's children before the checkpoint.
        )
        assert self.process.stdin and self.process.stdout
        self.requests, self.answers = self.process.stdin, self.process.stdout
        _send(self.requests, (sys.path, task))

    def ask(self, method: str, *arguments: Any) -> None:
        if self._owes_answer:  # An error elsewhere came between the last request and its answer.
            with suppress(ImitationError):
                self.answer()
        self._owes_answer = True
        with suppress(BrokenPipeError):  # The answer will tell.
            _send(self.requests, (method, arguments))

    def answer(self) -> Any:
        try:
            result, failure = _receive(self.answers, self.is_helper)
        except (EOFError, pickle.UnpicklingError):
            key = "cores=1" if self.is_helper else "env.processes=0"
            raise ImitationError(
                f"An env's process died, with exit code {self.process.wait()}. "
                f"To see why, run the envs in this one, with {key}."
            ) from None
        self._owes_answer = False
        if failure is not None:
            raise ImitationError(result) from RuntimeError(f"In the env's process:\n{failure}")
        return result

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self.requests.close()
        self.answers.close()
        with suppress(subprocess.TimeoutExpired):  # A helper's envs hold nothing but memory.
            self.process.wait(0 if self.is_helper else PATIENCE)
        self.process.kill()
        self.process.wait()


def packed(value: Any) -> bytes:
    try:
        return cloudpickle.dumps(value)  # It also takes a notebook's functions.
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise ImitationError(
            f"The env cannot be sent to another process ({error}). Use env.processes=0."
        ) from error


def _send(file: IO[bytes], message: Any) -> None:
    file.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    file.flush()


def _receive(file: IO[bytes], stays_alert: bool) -> Any:
    if stays_alert:
        until, inbox = time.perf_counter() + ALERT, select.poll()
        inbox.register(file, select.POLLIN)
        while not inbox.poll(0) and time.perf_counter() < until:
            os.sched_yield()
    return pickle.load(file)


def obey_if_forked(process: int, signal_number: int) -> None:
    """For a handler that `process` installed. An env's forked child has it too, and must end."""
    if os.getpid() != process:
        signal.signal(signal_number, signal.SIG_DFL)
        signal.raise_signal(signal_number)


def serve(task: bytes) -> None:
    # A signal to the whole job is for the run, which still needs the envs for its checkpoint.
    # It is not SIG_IGN, which the env's own child processes would inherit.
    process = os.getpid()
    for name in ("SIGINT", "SIGTERM", "SIGUSR1", "SIGUSR2"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: obey_if_forked(process, number))
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # An env may print.
    served, request, is_helper = pickle.loads(task)
    with suppress(EOFError, BrokenPipeError):
        while True:
            (method, arguments), request = request or _receive(requests, is_helper), None
            try:
                _send(answers, (getattr(served, method)(*arguments), None))
            except Exception as error:
                _send(answers, (str(error), traceback.format_exc()))
    served.close()
