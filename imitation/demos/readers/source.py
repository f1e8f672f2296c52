"""What all readers share: limits, lazy entries, and errors that name the file."""

import io
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from operator import call
from pathlib import Path
from typing import IO, Any

from imitation.demos.keys import DemoKeys
from imitation.errors import ImitationError, one_line

MOST_BYTES = 16e9
MOST_EXPANSION = 500
ANY_FILE_MAY_HOLD = 256e6
MOST_DEPTH = 64
MOST_OPEN = 8

Node = Any
"""A mapping, list or tuple of nodes, an array, a number, a string or None."""


class Unreadable(Exception):
    """Its message is the cause and the fix. `blaming` adds the file."""


class Sheet(dict[str, Node]):
    """Named columns of delimited text, in their order."""

    def __init__(self) -> None:
        self.faults: dict[str, str] = {}
        """For each column that is not all numbers, the line and the cell that show it."""
        self.blank: list[str] = []
        """The columns that have a name and nothing else."""


class Lines(list[Node]):
    """The values of a text file, with the number of each one's line."""

    def __init__(self) -> None:
        self.numbers: list[int] = []


class Lazy(Mapping[str, Node]):
    """Entries that are read when asked for, so that unused ones cost nothing."""

    def __init__(
        self,
        where: str,
        readers: Mapping[str, Callable[[], Node]],
        is_group: Callable[[str], bool] = lambda key: False,
    ) -> None:
        self.where, self.readers = where, readers
        self.is_group = is_group
        """Whether a key's entry has keys of its own, and costs little to open."""

    def __getitem__(self, key: str) -> Node:
        read = self.readers[key]
        with blaming(self.where):
            return read()

    def __contains__(self, key: object) -> bool:
        return key in self.readers

    def __iter__(self) -> Iterator[str]:
        return iter(self.readers)

    def __len__(self) -> int:
        return len(self.readers)


class Folder(Lazy):
    """Its entries are files, which have names but no order."""


class Source(ExitStack):
    """One reading of a path: its open files, and how much they may still unpack to."""

    def __init__(self, keys: DemoKeys) -> None:
        super().__init__()
        self.keys = keys
        self.containers: dict[str, None] = {}
        self.folder = Path()
        """The dataset's own. No file that the data names is read from outside it."""
        self.joints: dict[str, list[str]] = {}
        """The names of a key's numbers, in the order of the first dataset that has the key."""
        self.tasks: dict[str, int] = {}
        """The number of each task that a dataset's description names."""
        self.stored = self.unpacked = self.left = 0
        self.recent: Any = lru_cache(MOST_OPEN)(call)
        """Calls what opens a file or unpacks a chunk, and keeps the last few results."""
        self.callback(self.recent.cache_clear)

    def spend(self, size: int) -> None:
        """Count bytes before they are allocated."""
        self.unpacked += max(0, size)
        given = (self.keys.max_gigabytes or 0) * 1e9
        self._refuse_beyond(given or min(MOST_BYTES, self._plausible), self.unpacked)

    def leave_on_disk(self, size: int) -> None:
        """Count bytes that take no memory, but would take time to read."""
        self.left += size
        self._refuse_beyond(max((self.keys.max_gigabytes or 0) * 1e9, self._plausible), self.left)

    @property
    def _plausible(self) -> float:
        return max(ANY_FILE_MAY_HOLD, MOST_EXPANSION * self.stored)

    def _refuse_beyond(self, limit: float, size: int) -> None:
        if size > limit:
            raise Unreadable(
                f"its {self.stored / 1e6:,.1f} MB would unpack to more than {limit / 1e9:.3g} GB. "
                "If it is not damaged, raise the limit with demos.max_gigabytes."
            )

    def saw(self, container: str) -> None:
        self.containers[container] = None


def is_list(node: Node) -> bool:
    return isinstance(node, list | tuple)


def innermost(node: Node) -> Node:
    while is_list(node) and node:
        node = node[0]
    return node


def size_of(file: IO[bytes]) -> int:
    """Rewinds it too."""
    return file.seek(0, io.SEEK_END) - file.seek(0)


def pieces(file: IO[bytes], size: int = 2**22) -> Iterator[bytes]:
    return iter(lambda: file.read(size), b"")


def inflated(file: IO[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj()
    yield from map(inflater.decompress, pieces(file, 2**12))  # It expands a thousandfold at most.
    if not inflater.eof:
        raise EOFError("it ends before its compressed data does")


def check_depth(depth: int) -> None:
    if depth > MOST_DEPTH:
        raise RecursionError


@contextmanager
def interpreting() -> Iterator[None]:
    """Around work on what has been decoded, whose failure is no sign of damage."""
    try:
        yield
    except (ImitationError, Unreadable, RecursionError, OSError, UnicodeError):
        raise
    except Exception as error:
        raise Unreadable(
            f"its layout is not understood ({shown(f'{type(error).__name__}: {error}', 120)}). "
            "Describe it with demos.fields and demos.layout, or save it as named arrays."
        ) from error


@contextmanager
def blaming(where: str) -> Iterator[None]:
    """Decoders fail on damaged input in any way, so any other error counts as damage."""
    try:
        yield
    except ImitationError:
        raise
    except Unreadable as error:
        raise ImitationError(f"Cannot read {where}: {error}") from error
    except RecursionError:
        raise ImitationError(
            f"Cannot read {where}: it is nested more than {MOST_DEPTH} deep. Save plain arrays."
        ) from None
    except PermissionError as error:
        raise ImitationError(f"Cannot read {where}: {error.strerror}. Allow it.") from error
    except Exception as error:
        reason = shown(f"{type(error).__name__}: {error}", 120)
        raise ImitationError(
            f"Cannot read {where}: it is damaged or cut short ({reason}). Copy or save it again."
        ) from error


def shown(text: object, most: int = 40) -> str:
    return one_line(text, most)
