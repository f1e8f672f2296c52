"""Text: JSON, JSON lines, or else a table."""

import io
import json
import re
from typing import IO

from charset_normalizer import from_bytes

from imitation.demos.readers.source import Node, Source, Unreadable
from imitation.demos.readers.tables import read_table

BEGINS_AS_JSON = re.compile(r"\s*(\{\s*[\"}]|\[\s*[\[\]{\"\d-])")


def read(file: IO[bytes], head: bytes, source: Source) -> Node:
    source.spend(file.seek(0, io.SEEK_END) // 2)
    file.seek(0)
    match = from_bytes(head, threshold=1.0).best()
    start = "" if match is None else str(match)
    if match is None or re.search(r"[\x00-\x08]", start):
        raise Unreadable(
            "it is none of npz, npy, pickle, torch, HDF5, parquet, Arrow, JSON or delimited text. "
            "Save it as one of them."
        )
    encoding = "utf-8-sig" if match.encoding in ("ascii", "utf_8") else match.encoding
    text = io.TextIOWrapper(file, encoding, errors="replace")
    return _read_json(text, source) if BEGINS_AS_JSON.match(start) else read_table(text, source)


def _read_json(file: IO[str], source: Source) -> Node:
    source.saw("JSON")
    text, decoder, values, position = file.read(), json.JSONDecoder(), [], 0
    space = re.compile(r"\s*")
    while (blank := space.match(text, position)) and blank.end() < len(text):
        value, position = decoder.raw_decode(text, blank.end())
        values.append(value)
    return values[0] if len(values) == 1 else values
