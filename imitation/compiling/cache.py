"""Builds C++ into libraries, and keeps them for later runs."""

import ctypes
import hashlib
import os
import platform
import shlex
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from imitation.compiling.tape import NotCompilable
from imitation.data.files import cache_home
from imitation.errors import one_line

X86 = ("x86_64", "amd64", "x86", "i386", "i686")  # As Linux, macOS, Windows and BSD name it.
FLAGS = (
    *("-std=c++17", "-O2", "-ftree-vectorize", "-fopenmp-simd", "-fPIC"),
    *("-fno-math-errno", "-fno-trapping-math", "-ffp-contract=fast"),
    "-march=native" if platform.machine().lower() in X86 else "-mcpu=native",
)


def cache_folder() -> Path:
    return cache_home() / "compiled"


def toolchain() -> str:
    """The compiler's version and this CPU's instructions. A cluster's nodes may share a cache."""
    return _describe(os.environ.get("CXX") or "c++", os.environ.get("PATH"))


@cache
def _describe(compiler: str, path: str | None) -> str:
    return _run([*shlex.split(compiler), *FLAGS, "-E", "-dM"], "#include <stdint.h>")


def load_library(source: str) -> ctypes.CDLL:
    key, folder = _digest(f"{toolchain()}{FLAGS}{source}".encode()), cache_folder()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / f"{key}.lock"):  # Of a sweep's jobs, one builds and the others wait.
            return ctypes.CDLL(str(_intact(folder, key) or _build(source, folder, key)))
    except (OSError, NotCompilable):  # A cache that is read-only or full only costs time.
        with TemporaryDirectory() as elsewhere:
            return ctypes.CDLL(str(_build(source, Path(elsewhere), key)))


def _intact(folder: Path, key: str) -> Path | None:
    """An entry's name holds the digest of its bytes, so damage shows before any of it runs."""
    for path in folder.glob(f"{key}-*.so"):
        if path.name == _name(key, path):
            return path
        path.unlink()
    return None


def _build(source: str, folder: Path, key: str) -> Path:
    """In a folder of its own, since a lock may not hold between the nodes of a cluster."""
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    with TemporaryDirectory(".partial", key, folder) as workshop:
        unfinished = Path(workshop) / "library"
        _run([*compiler, *FLAGS, "-shared", "-o", str(unfinished)], source, "-lm")
        return unfinished.replace(folder / _name(key, unfinished))


def _run(command: list[str], source: str, *libraries: str) -> str:
    try:
        done = subprocess.run(
            [*command, "-x", "c++", "-", *libraries],
            input=source,
            capture_output=True,
            text=True,
            errors="replace",
            start_new_session=True,  # Ctrl-C is for the run, which first finishes its round.
        )
    except OSError as error:
        raise NotCompilable(f"there is no C++ compiler ({command[0]}: {error.strerror})") from error
    if done.returncode:
        raise NotCompilable(f"the C++ compiler {command[0]} failed ({one_line(done.stderr, 200)})")
    return done.stdout


def _name(key: str, library: Path) -> str:
    return f"{key}-{_digest(library.read_bytes())}.so"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
