"""Text: JSON, JSON lines, or else a table."""

import io
import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO

from imitation.demos.readers.pictures import SUFFIX, as_picture
from imitation.demos.readers.source import Lines, Node, Source, Unreadable, interpreting, size_of
from imitation.demos.readers.tables import read_table

BLANK = re.compile(r"(?:\s+|(?:#|//).*)*+")  # With comments.
JSON = re.compile(r'\{\s*["}]|\[\s*[\[\]{"\d-]')
# A row that begins with a printed array has blanks between numbers, or more cells after it.
PRINTED = re.compile(r'\[+ *[-+.\de]+ +[-.\d]|(\[(\[[^][{"]*\][,\s]*|[^][{"]*)\][ \t]*)+[^\s[{#/]')
MOST_PARTS = 8  # Fewer numbered keys may be the parts of a tuple.


def read(file: IO[bytes], head: bytes, folder: Path, source: Source) -> Node:
    source.spend(size_of(file) // 2)
    # A byte that is not Unicode stays what it is, so it may stand in a name but never in a number.
    text = io.TextIOWrapper(file, json.detect_encoding(head), errors="surrogateescape")
    start = text.read(len(head))
    text.seek(0)
    if re.search(r"[\x00-\x08]", start):
        raise Unreadable(
            "it is none of npz, npy, pickle, torch, HDF5, MATLAB, parquet, Arrow, JSON or "
            "delimited text. Save it as one of them."
        )
    first = _after_blanks(start, 0)
    named = partial(as_picture, beside=folder, within=source.folder)
    with interpreting():
        if JSON.match(start, first) and not PRINTED.match(start, first):
            source.saw("JSON")
            return _read_json(text.read(), named)
        return read_table(text, named, source)


def _after_blanks(text: str, position: int) -> int:
    return blank.end() if (blank := BLANK.match(text, position)) else position


def _read_json(text: str, named: Callable[[Node], Node]) -> Node:
    def with_pictures(entries: dict[str, Node]) -> Node:
        return {k: [*map(named, v)] if type(v) is list else named(v) for k, v in entries.items()}

    decoder = json.JSONDecoder(object_hook=with_pictures if SUFFIX.search(text) else None)
    values, line, start, end = Lines(), 1, 0, 0
    while (position := _after_blanks(text, end)) < len(text):
        line, start = line + text.count("\n", start, position), position
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, column {error.colno}"
            raise Unreadable(f"its JSON breaks off at {where}: {error.msg}. Mend it.") from error
        values.append(value)
        values.numbers.append(line)
    return _without_row_labels(values[0]) if len(values) == 1 else values


def _without_row_labels(tree: Node) -> Node:
    """pandas writes a table's rows under the keys "0", "1" and so on, or as `data`."""
    if not isinstance(tree, dict):
        return tree
    if isinstance(tree.get("columns"), list) and isinstance(tree.get("data"), list):
        return [dict(zip(map(str, tree["columns"]), row, strict=True)) for row in tree["data"]]

    def rows(node: Node) -> Node:
        labelled = isinstance(node, dict) and len(node) > MOST_PARTS and all(map(str.isdigit, node))
        return list(node.values()) if labelled else node

    return rows({key: rows(value) for key, value in tree.items()})
