"""Parquet and Arrow tables, whose cells may be lists and structs."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np

from imitation.demos.readers.source import Lazy, Node, Source, check_depth
from imitation.errors import import_extra

COMPRESSED_FRAME = re.compile(rb"\x28\xb5\x2f\xfd|\x04\x22\x4d\x18")  # zstd or lz4.
MOST_RATIO = 40_000  # Of either codec.
ROWS_AT_ONCE = 4096


def read_parquet(file: IO[bytes], where: str, source: Source) -> Node:
    source.saw("parquet")
    parquet = import_extra("pyarrow.parquet", "arrow", "Reading parquet")
    stored = parquet.ParquetFile(
        file, buffer_size=2**20, pre_buffer=False, page_checksum_verification=True
    )

    def batches(name: str) -> Iterator[Any]:
        # Counted as it is read: asking for the declared sizes aborts on a damaged footer.
        for batch in stored.iter_batches(ROWS_AT_ONCE, columns=[name], use_threads=False):
            source.spend(max(batch.nbytes, batch.num_rows))
            yield batch[name]

    def column(name: str) -> Node:
        if (array := _as_one_array(batches(name))) is not None:
            return array
        chunks = list(batches(name))
        values = _column(_pyarrow().chunked_array(chunks, stored.schema_arrow.field(name).type))
        chunks.clear()
        _pyarrow().default_memory_pool().release_unused()
        return values

    return Lazy(where, {name: partial(column, name) for name in stored.schema_arrow.names})


def _as_one_array(batches: Iterator[Any]) -> np.ndarray | None:
    """Rows of one shape grow in place. Joining Arrow's chunks would hold them twice."""
    whole, kinds = bytearray(), set()
    for batch in batches:
        if not isinstance(rows := _column(_pyarrow().chunked_array([batch])), np.ndarray):
            return None
        kinds.add((rows.dtype, rows.shape[1:]))
        if len(kinds) > 1 or not rows.size:
            return None
        whole += rows.tobytes()
    return next((np.frombuffer(whole, dtype).reshape(-1, *shape) for dtype, shape in kinds), None)


def read_arrow(file: IO[bytes], where: str, source: Source) -> Node:
    source.saw("Arrow")
    return _columns(_table(file.read(), source), where)


def read_shards(paths: list[Path], where: str, source: Source) -> Node:
    """One table, whose rows are spread over files."""
    source.stored += sum(path.stat().st_size for path in paths)
    tables = [_table(path.read_bytes(), source) for path in paths]
    return _columns(_pyarrow().concat_tables(tables), where)


def _pyarrow() -> Any:
    return import_extra("pyarrow", "arrow", "Reading Arrow")


def _table(data: bytes, source: Source) -> Any:
    source.spend(len(data))
    for frame in COMPRESSED_FRAME.finditer(data):  # Each follows the size that it unpacks to.
        size = int.from_bytes(data[max(0, frame.start() - 8) : frame.start()], "little")
        source.spend(size if frame.start() % 8 == 0 and size < MOST_RATIO * len(data) else 0)
    ipc = _pyarrow().ipc
    open_table = ipc.open_file if data.startswith(b"ARROW1") else ipc.open_stream
    table = open_table(data, options=ipc.IpcReadOptions(use_threads=False)).read_all()
    source.spend(table.num_rows)
    return table


def _columns(table: Any, where: str) -> Lazy:
    return Lazy(where, {name: partial(_column, table[name]) for name in table.column_names})


def _column(chunks: Any) -> Node:
    chunks.validate(full=True)  # Damaged offsets would otherwise be followed.
    return _node(chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks(), 0)


def _node(array: Any, depth: int) -> Node:
    check_depth(depth)
    pyarrow = _pyarrow()
    types, kind = pyarrow.types, array.type
    if isinstance(array, pyarrow.ExtensionArray):
        return _node(array.storage, depth + 1)
    if types.is_dictionary(kind):
        return _node(array.dictionary_decode(), depth + 1)
    if types.is_struct(kind):
        parts = zip(kind, array.flatten(), strict=True)
        return {field.name: _node(part, depth + 1) for field, part in parts}
    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        lengths = array.value_lengths().fill_null(0).to_numpy()
        return _grouped(_node(array.flatten(), depth + 1), lengths)
    if types.is_boolean(kind) and array.null_count:
        array = array.fill_null(False)
    values = array.to_numpy(zero_copy_only=False)
    return values.tolist() if values.dtype.hasobject else values


def _grouped(values: Node, lengths: np.ndarray) -> Node:
    """A list's items in rows: one more axis where all are as long, else a list."""
    if isinstance(values, dict):
        return {name: _grouped(part, lengths) for name, part in values.items()}
    if isinstance(values, np.ndarray) and len(lengths) and (lengths == lengths[0]).all():
        return values.reshape(len(lengths), lengths[0], *values.shape[1:])
    bounds = pairwise([0, *lengths.cumsum().tolist()])
    return [values[start:stop] if stop > start else None for start, stop in bounds]
