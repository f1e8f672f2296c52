"""Text: JSON, JSON lines, or else a table."""

import io
import json
import re
from typing import IO

from charset_normalizer import from_bytes

from imitation.demos.readers.source import Node, Source, Unreadable
from imitation.demos.readers.tables import read_table

BEGINS_AS_JSON = re.compile(r"\s*(\{\s*[\"}]|\[\s*[\[\]{\"\d-])")
MOST_PARTS = 8  # Fewer numbered keys may be the parts of a tuple.


def read(file: IO[bytes], head: bytes, source: Source) -> Node:
    source.spend(file.seek(0, io.SEEK_END) // 2)
    file.seek(0)
    # Numbers are the same in every other encoding, so which of those it is does not matter.
    match = from_bytes(head, threshold=1.0, cp_isolation=["utf_8", "utf_16", "utf_32"]).best()
    encoding = match.encoding if match and match.encoding != "utf_8" else "utf-8-sig"
    if re.search(r"[\x00-\x08]", start := head.decode(encoding, errors="replace")):
        raise Unreadable(
            "it is none of npz, npy, pickle, torch, HDF5, parquet, Arrow, JSON or delimited text. "
            "Save it as one of them."
        )
    text = io.TextIOWrapper(file, encoding, errors="replace")
    return _read_json(text, source) if BEGINS_AS_JSON.match(start) else read_table(text, source)


def _read_json(file: IO[str], source: Source) -> Node:
    source.saw("JSON")
    text, decoder, values, position = file.read(), json.JSONDecoder(), [], 0
    space = re.compile(r"\s*")
    while (blank := space.match(text, position)) and blank.end() < len(text):
        value, position = decoder.raw_decode(text, blank.end())
        values.append(value)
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
