"""What `imitate check` prints."""

import json
import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np

from imitation.data.nested import leaves, width
from imitation.demos.audit.findings import Finding
from imitation.demos.audit.statistics import Ranges
from imitation.demos.episodes import mean_return, returns_of
from imitation.demos.quality.table import rows_of, table
from imitation.demos.readers.source import shown
from imitation.demos.selection import Demonstrations

MOST_COLUMNS = 32


def as_json(demos: Demonstrations) -> dict[str, Any]:
    episodes = demos.audit.episodes
    facts = {
        "episodes": len(episodes),
        "steps": demos.steps,
        "return_mean": mean_return(episodes),
        "reference_return": demos.reference_return,
        "digest": demos.digest,
        "findings": [finding.describe() for finding in demos.audit.findings],
        "repairs": demos.repairs,
        "read_as": [*demos.recording.containers, *demos.recording.notes],
        "unused": [*demos.recording.unused],
        "by_episode": [row.describe() for row in rows_of(demos)],
    }
    return json.loads(json.dumps(facts), parse_constant=lambda _: None)  # JSON has no NaN.


def unreadable_as_json(error: Exception) -> dict[str, Any]:
    """The same keys, so that a script needs no second case."""
    unknown = dict.fromkeys(("episodes", "steps", "return_mean", "reference_return", "digest"))
    finding = Finding("unreadable", "error", str(error))
    empty: dict[str, Any] = {key: [] for key in ("repairs", "read_as", "unused", "by_episode")}
    return unknown | {"findings": [finding.describe()]} | empty


def as_lines(demos: Demonstrations) -> Iterator[str]:
    episodes, recording = demos.audit.episodes, demos.recording
    lengths, ended = [*map(len, episodes)], sum(episode.terminated for episode in episodes)
    lacking = sum(lengths) - sum(episode.num_transitions for episode in episodes)
    returns = returns_of(episodes)
    facts = {
        "path": shown(demos.path, 400),
        "read as": "; ".join([", ".join(recording.containers), *recording.notes]),
        "unused": ", ".join(shown(key, 200) for key in recording.unused) or "none",
        "episodes": f"{len(episodes):,} ({ended:,} terminated, {lacking:,} lack the last state)",
        "steps": f"{demos.steps:,}",
        "length": _spread(lengths, ",.0f"),
        "return": "none" if returns is None else _spread(returns, ",.1f"),
        "digest": demos.digest,
        "repairs": ", ".join(demos.repairs) or "none",
    }
    for name, text in facts.items():
        yield _wrapped(f"{name:<10}", text)
    for role in ("observations", "actions"):
        values = getattr(episodes[0], role)
        yield ""
        if values is None:
            yield f"{role}: none"
        else:
            yield f"{role}: {_kind(values)}"
            yield from _columns(demos.audit.ranges[role], _is_pixel(values))
    yield ""
    yield from table(rows_of(demos))
    yield from findings_as_lines(demos)


def findings_as_lines(demos: Demonstrations) -> Iterator[str]:
    yield ""
    for finding in demos.audit.findings:
        yield f"{finding.severity}: {finding.code}\n{_wrapped('  ', finding.message)}"
    if not demos.audit.findings:
        yield "No findings."


def _wrapped(label: str, text: str) -> str:
    indents: dict[str, Any] = {"initial_indent": label, "subsequent_indent": " " * len(label)}
    return textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False, **indents)


def _spread(values: Any, style: str) -> str:
    return f"mean {np.mean(values):{style}}, from {min(values):{style}} to {max(values):{style}}"


def _kind(values: np.ndarray) -> str:
    if values.dtype.names:
        return "{" + ", ".join(f"{shown(n)}: {_kind(values[n])}" for n in values.dtype.names) + "}"
    return f"{values.dtype} {values.shape[1:]}"


def _is_pixel(values: np.ndarray) -> np.ndarray:
    parts = [*leaves(values)]
    is_picture = [part.dtype == np.uint8 and len(part.shape) > 2 for part in parts]
    return np.repeat(is_picture, [*map(width, parts)])


def _columns(ranges: Ranges, is_pixel: np.ndarray) -> Iterator[str]:
    yield "  column" + "".join(f"{name:>11}" for name in ("min", "max", "mean", "std"))
    rows, numbers = np.column_stack(ranges), np.flatnonzero(~is_pixel)
    for index in numbers[:MOST_COLUMNS]:
        yield f"{index:>8}" + "".join(f"{value:>11.4g}" for value in rows[index])
    for name, rest in (("the rest", rows[numbers[MOST_COLUMNS:]]), ("pixels", rows[is_pixel])):
        if len(rest):
            yield f"{name:>8}{rest[:, 0].min():>11.4g}{rest[:, 1].max():>11.4g}"
