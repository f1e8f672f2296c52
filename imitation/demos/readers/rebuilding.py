"""Makes arrays and plain containers of an inert pickle. Other objects become their attributes."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from imitation.demos.readers.inert import STORED, Name, Record
from imitation.demos.readers.source import Node, Source, Unreadable, check_depth

PLAIN = {int, float, bool, str, bytes, type(None)}
BYTES_A_NODE = 64
TORCH_TYPES = {
    **{"Float": "f4", "Double": "f8", "Half": "f2", "BFloat16": "u2", "Bool": "?"},
    **{"Long": "i8", "Int": "i4", "Short": "i2", "Char": "i1", "Byte": "u1"},
}


def name_of(record: Any) -> str:
    callee = getattr(record, "callee", record)
    return callee.name if isinstance(callee, Name) else ""


def storage_type(name: Name) -> np.dtype[Any]:
    return np.dtype("<" + TORCH_TYPES[name.name.removesuffix("Storage")])


def dtype_of(record: Record) -> np.dtype[Any]:
    """Only from its code, byte order and fields. A pickled state could describe any memory."""
    code, (_, order, _, names, fields) = record.arguments[0], record.state[:5]
    if names:
        formats, offsets = zip(
            *((dtype_of(fields[n][0]), fields[n][1]) for n in names), strict=True
        )
        layout = {"names": list(names), "formats": formats, "offsets": offsets}
        return np.dtype(layout | {"itemsize": record.state[5]})  # type: ignore[call-overload]
    if record.state[2]:
        return np.dtype((dtype_of(record.state[2][0]), tuple(record.state[2][1])))
    if not re.fullmatch(r"[biufcUSVOMm]\d*", code) or order not in ("<", ">", "|", "="):
        raise ValueError("an array has an unknown type")
    return np.dtype(object if code[0] == "O" else order + code)


class Rebuilder:
    def __init__(
        self, source: Source, storage: Callable[[str], bytes], embedded: Callable[[bytes], Node]
    ) -> None:
        """`storage` gives a tensor's bytes by their key, and `embedded` reads a torch file."""
        self.source, self.storage, self.embedded = source, storage, embedded
        self.known: dict[int, tuple[Node, int]] = {}

    def node(self, value: Any, depth: int = 0) -> Node:
        if type(value) in PLAIN:
            return value
        if id(value) in self.known:  # What is shared counts each time, and a cycle is cut.
            node, size = self.known[id(value)]
            self.source.spend(size)
            return node
        check_depth(depth)
        self.known[id(value)], before = (None, 0), self.source.unpacked
        node = self._rebuilt(value, depth + 1)
        self.source.spend(BYTES_A_NODE + getattr(node, "nbytes", 0))
        self.known[id(value)] = node, self.source.unpacked - before
        return node

    def _rebuilt(self, value: Any, depth: int) -> Node:
        if isinstance(value, dict):
            keys = {key: self.node(key, depth) for key in value}
            return {
                str(name): self.node(value[key], depth)
                for key, name in keys.items()
                if isinstance(name, str | int | np.generic)
            }
        if isinstance(value, list | tuple):
            self.source.spend(8 * len(value))
            items = [self.node(item, depth) for item in value]
            return items if isinstance(value, list) else tuple(items)
        if isinstance(value, np.ndarray):
            return value
        return self._object(value, depth) if isinstance(value, Record) else None

    def _object(self, record: Record, depth: int) -> Node:
        arguments, state = record.arguments, record.state
        if record.callee == STORED and arguments[0] == "storage":
            values = np.frombuffer(self.storage(arguments[2]), storage_type(arguments[1]))
            half = arguments[1].name.startswith("BFloat16")  # The upper half of a float32.
            return (values.astype("<u4") << 16).view("<f4") if half else values
        match name_of(record):
            case "_reconstruct":
                shape, dtype, fortran, data = state[-4:]
                return self._array(data, dtype, shape, "F" if fortran else "C", depth)
            case "_frombuffer":
                data, dtype, shape, order = arguments[:4]
                if order == "K":  # Its axes lie in memory in another order than they are read.
                    return self._array(data, dtype, shape, "C", depth).transpose(arguments[4])
                return self._array(data, dtype, shape, order, depth)
            case "scalar" if dtype_of(arguments[0]).kind != "O":
                return self._array(arguments[1], arguments[0], (), "C", depth)[()]
            case "_rebuild_tensor" | "_rebuild_tensor_v2":
                return self._tensor(self.node(arguments[0], depth), *arguments[1:4])
            case "_load_from_bytes":
                return self.embedded(_as_bytes(self.node(arguments[0], depth)))
            case "encode" | "bytearray" | "_rebuild_parameter" if arguments:
                return self.node(arguments[0], depth)
            case "_reconstructor" if state is None:  # A named tuple, under an old protocol.
                return self.node(arguments[2], depth)
            case "OrderedDict" | "deque" if arguments and arguments[0]:  # Python 2's form.
                items = self.node(arguments[0], depth)
                return items if name_of(record) == "deque" else {str(k): v for k, v in items}
        if name_of(record) == "DataFrame" and depth == 1:
            raise Unreadable("it is a pickled pandas table. Save it with to_parquet or to_csv.")
        if record.entries or record.items:
            return self.node(record.entries or record.items, depth)
        if isinstance(state, tuple) and len(state) == 2 and isinstance(state[1], dict):
            return (self.node(state[0], depth) or {}) | self.node(state[1], depth)  # Slots.
        return self.node(arguments if state is None else state, depth)

    def _array(self, data: Any, dtype: Record, shape: Any, order: Any, depth: int) -> Node:
        kind, shape = dtype_of(dtype), tuple(shape)
        self.source.spend(math.prod(filter(None, shape)) if 0 in shape else 0)
        if not kind.hasobject:
            raw = _as_bytes(self.node(data, depth))
            return np.frombuffer(raw, kind).reshape(shape, order=order)
        items = self.node(data, depth)
        if len(items) != math.prod(shape):
            raise ValueError("an array of objects has the wrong size")
        for size in shape[:0:-1] if items else ():
            items = [items[start : start + size] for start in range(0, len(items), size)]
        return items if shape else items[0]

    def _tensor(self, storage: np.ndarray, offset: int, shape: Any, strides: Any) -> np.ndarray:
        size, shape = storage.itemsize, tuple(shape)
        last = offset + sum((count - 1) * step for count, step in zip(shape, strides, strict=True))
        if min([offset, *strides]) < 0 or (0 not in shape and last >= storage.size):
            raise ValueError("a tensor lies outside its storage")
        self.source.spend(math.prod(filter(None, shape)) if 0 in shape else 0)
        return np.ndarray(shape, storage.dtype, storage, offset * size, [s * size for s in strides])


def _as_bytes(data: Any) -> bytes:
    return data.encode("latin1") if isinstance(data, str) else data or b""
