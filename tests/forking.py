"""Runs a command in a process of its own, forked from one that has already imported torch."""

import atexit
import multiprocessing
import os
import runpy
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from multiprocessing.reduction import DupFd
from multiprocessing.util import _run_finalizers
from pathlib import Path

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["tests.warm_parent"])


class Forked(subprocess.Popen):
    """A `Popen` of `python -m MODULE`, `python -c CODE` or `python FILE`.

    An environment variable that acts as a library is imported needs a real `Popen`.
    """

    def _execute_child(self, args, executable, preexec_fn, close_fds, pass_fds, cwd, env, *rest):
        ends, group = rest[3:9], rest[-1]
        theirs = ends[0], ends[3], ends[5]
        streams = [_Inherited(own if end == -1 else end) for own, end in enumerate(theirs)]
        place = str(Path(cwd or ".").resolve()), dict(os.environ if env is None else env)
        arguments = [*map(str, args[1:])], *place, streams, group, preexec_fn
        self.child = CONTEXT.Process(target=_run, args=arguments)
        self.child.start()
        self.pid, self._child_created = self.child.pid, True
        self._close_pipe_fds(*ends)

    def _internal_poll(self, **_):
        self.returncode = self.child.exitcode
        return self.returncode

    def _wait(self, timeout):
        self.child.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode


class _Inherited:
    def __init__(self, descriptor):
        self.descriptor = descriptor

    def __reduce__(self):
        return _detached, (DupFd(self.descriptor),)


def _detached(duplicate):
    return duplicate.detach()


def run(command, *, check=False, capture_output=False, timeout=300, **options):
    """As `subprocess.run`."""
    if capture_output:
        options |= {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with Forked(command, **options) as process, ExitStack() as stack:
        stack.callback(process.kill)
        done = subprocess.CompletedProcess(command, None, *process.communicate(timeout=timeout))
    done.returncode = process.returncode
    assert not (check and done.returncode), done.stderr
    return done


def _run(arguments, cwd, env, streams, group, preexec_fn):
    for own, given in enumerate(streams):
        os.dup2(given, own)
        os.close(given)
    sys.stdin, sys.stdout = open(0, closefd=False), open(1, "w", closefd=False)  # noqa: SIM115
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.path[:0] = [cwd, *filter(None, env.get("PYTHONPATH", "").split(os.pathsep))]
    if group == 0:
        os.setpgid(0, 0)
    if preexec_fn:
        preexec_fn()
    try:
        match arguments:
            case ["-m", module, *rest]:
                sys.argv = [module, *rest]
                runpy.run_module(module, run_name="__main__")
            case ["-c", code, *rest]:
                sys.argv = ["-c", *rest]
                exec(code, {"__name__": "__main__"})
            case [path, *_]:
                sys.argv = arguments
                runpy.run_path(path, run_name="__main__")
    finally:  # multiprocessing would end the process without these.
        with suppress(Exception):
            threading._shutdown()
            atexit._run_exitfuncs()
        _run_finalizers()
