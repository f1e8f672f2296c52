"""An unpickler that imports nothing and calls nothing: it only writes down what was asked for."""

import io
import pickle
import struct
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import IO, Any, ClassVar


@dataclass(frozen=True)
class Name:
    module: str
    name: str


@dataclass(eq=False, slots=True)
class Record:
    """A call that was never made, and what the pickle then did to its result."""

    callee: Any
    arguments: Any
    state: Any = None
    entries: dict[Any, Any] = field(default_factory=dict)
    items: list[Any] = field(default_factory=list)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.entries[key] = value

    def append(self, item: Any) -> None:
        self.items.append(item)

    def extend(self, items: Iterable[Any]) -> None:
        self.items.extend(items)


class Tuple(tuple[Any, ...]):
    """Hashed by identity. Hashing a deeply nested or shared tuple as a key would crash or hang."""

    __slots__ = ()
    __hash__ = object.__hash__


STORED = Name("", "persistent id")


# The C unpickler cannot be kept from calling, and allocates whatever a memo index says.
class InertUnpickler(pickle._Unpickler):
    dispatch: ClassVar[dict[int, Callable[[Any], None]]] = dict(pickle._Unpickler.dispatch)
    stack: list[Any]
    read: Callable[[int], bytes]
    pop_mark: Callable[[], list[Any]]

    def __init__(
        self, file: IO[bytes], size: int, on_build: Callable[[Record], object] = id
    ) -> None:
        super().__init__(file, encoding="latin1")  # Python 2 kept arrays in strings.
        self.on_build, self.stored = on_build, list[Any]()
        if not isinstance(file, io.BytesIO):  # A real file allocates all that is asked for.
            self._file_read = lambda count: file.read(min(count, size))

    def find_class(self, module: str, name: str) -> Name:
        return Name(module, name)

    def get_extension(self, code: int) -> None:
        self.stack.append(Name("", f"extension {code}"))

    def persistent_load(self, key: Any) -> Record:
        self.stored.append(key)
        return Record(STORED, key)

    def _instantiate(self, callee: Any, arguments: Any) -> None:
        self.stack.append(Record(callee, arguments))

    def note_call(self) -> None:
        arguments = self.stack.pop()
        self.stack[-1] = Record(self.stack[-1], arguments)

    def note_call_with_keywords(self) -> None:
        self.stack.pop()
        self.note_call()

    def note_state(self) -> None:
        state, record = self.stack.pop(), self.stack[-1]
        if not isinstance(record, Record):
            raise pickle.UnpicklingError("a state is given to what is no object")
        record.state = state
        self.on_build(record)

    def make_tuple(self, count: int | None) -> None:
        items = self.pop_mark() if count is None else [self.stack.pop() for _ in range(count)][::-1]
        self.stack.append(Tuple(items))

    def make_bytes(self) -> None:
        (count,) = struct.unpack("<Q", self.read(8))
        self.stack.append(self.read(count))

    dispatch[pickle.REDUCE[0]] = dispatch[pickle.NEWOBJ[0]] = note_call
    dispatch[pickle.NEWOBJ_EX[0]] = note_call_with_keywords
    dispatch[pickle.BUILD[0]] = note_state
    dispatch[pickle.BYTEARRAY8[0]] = make_bytes
    dispatch[pickle.TUPLE[0]] = lambda self: self.make_tuple(None)
    dispatch[pickle.TUPLE1[0]] = lambda self: self.make_tuple(1)
    dispatch[pickle.TUPLE2[0]] = lambda self: self.make_tuple(2)
    dispatch[pickle.TUPLE3[0]] = lambda self: self.make_tuple(3)
