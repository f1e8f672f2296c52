"""A group of envs in another process.

It is a plain subprocess, since multiprocessing's ways of starting one clash with the launchers'.
It ends when its input does, so it never outlives the run.
"""

import os
import pickle
import signal
import subprocess
import sys
import traceback
from contextlib import suppress
from typing import IO, Any

import cloudpickle

from imitation.errors import ImitationError

START = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from imitation.envs.workers import serve; serve()"
)
PATIENCE = 5  # Seconds for an env to close.


class Worker:
    """Answers come in the order of the requests. The first is to its construction."""

    def __init__(self, kind: type, *arguments: Any) -> None:
        try:
            task = cloudpickle.dumps((kind, arguments))  # It also takes a notebook's functions.
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise ImitationError(
                f"The env cannot be sent to another process ({error}). Use env.processes=0."
            ) from error
        pipe = subprocess.PIPE
        # In a group of its own, Ctrl-C does not take an env's children before the checkpoint.
        command = [sys.executable, "-c", START]
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, process_group=0)
        assert self.process.stdin and self.process.stdout
        self.requests, self.answers = self.process.stdin, self.process.stdout
        self.requests.write(pickle.dumps(sys.path) + task)
        self.requests.flush()

    def ask(self, method: str, argument: Any) -> None:
        with suppress(BrokenPipeError):  # The answer will tell.
            _send(self.requests, (method, argument))

    def answer(self) -> Any:
        try:
            result, failure = pickle.load(self.answers)
        except (EOFError, pickle.UnpicklingError):
            raise ImitationError(
                f"An env's process died, with exit code {self.process.wait()}. "
                "To see why, run the envs in this one, with env.processes=0."
            ) from None
        if failure is not None:
            raise ImitationError(result) from RuntimeError(f"In the env's process:\n{failure}")
        return result

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self.requests.close()
        self.answers.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(PATIENCE)
        self.process.kill()
        self.process.wait()


def _send(file: IO[bytes], message: Any) -> None:
    file.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    file.flush()


def obey_if_forked(process: int, signal_number: int) -> None:
    """For a handler that `process` installed. An env's forked child has it too, and must end."""
    if os.getpid() != process:
        signal.signal(signal_number, signal.SIG_DFL)
        signal.raise_signal(signal_number)


def serve() -> None:
    # A signal to the whole job is for the run, which still needs the envs for its checkpoint.
    # It is not SIG_IGN, which the env's own child processes would inherit.
    process = os.getpid()
    for name in ("SIGINT", "SIGTERM", "SIGUSR1", "SIGUSR2"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: obey_if_forked(process, number))
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # An env may print.
    group = None
    with suppress(EOFError, BrokenPipeError):
        while True:
            try:
                first, second = pickle.load(requests)
                result = None if group is None else getattr(group, first)(second)
                group = group or first(*second)
            except EOFError:
                break
            except Exception as error:
                hint = "" if group else " In a process of its own, env.id must be module:Name-v0."
                _send(answers, (f"{error}{hint}", traceback.format_exc()))
            else:
                _send(answers, (result, None))
    if group is not None:
        group.close()
