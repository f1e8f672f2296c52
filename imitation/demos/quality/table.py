"""A row for each episode, as `imitate check` prints and draws it."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from imitation.demos.episodes import Label, returns_of
from imitation.demos.quality.choosing import numbers_of
from imitation.demos.quality.labels import spelt
from imitation.demos.quality.likeness import unlike_the_others
from imitation.demos.readers.source import shown
from imitation.demos.selection import Demonstrations

MOST_COMPARED, MOST_PRINTED = 2500, 300  # Episodes.
Use = Literal["imitated", "avoided", "left out"]


class Row(NamedTuple):
    episode: int
    length: int
    total_reward: float | None
    label: Label | None
    masks: tuple[str, ...]
    weight: float
    taken_over: int | None
    """In so many steps."""
    unlike: float | None
    use: Use

    def describe(self) -> dict[str, object]:
        return {k.replace("total_reward", "return"): v for k, v in self._asdict().items()}


@np.errstate(all="ignore")
def rows_of(demos: Demonstrations) -> list[Row]:
    episodes, choice = demos.audit.episodes, demos.choice
    weights = choice.weights if choice else np.ones(len(episodes))
    is_used = (weights > 0) & (np.cumsum(weights > 0) <= len(demos.episodes))
    is_avoided = choice.is_avoided * bool(demos.keys.avoid) if choice else np.zeros(len(episodes))
    returns = returns_of(episodes)
    unlike = unlike_the_others(episodes[:MOST_COMPARED]) if len(episodes) > 2 else ()
    return [
        Row(
            episode=number,
            length=len(each),
            total_reward=None if returns is None else returns[index].item(),
            label=each.quality,
            masks=each.masks,
            weight=weights[index].item() if is_used[index] else 0.0,
            taken_over=None if each.interventions is None else int(each.interventions.sum()),
            unlike=round(float(unlike[index]), 2) if index < len(unlike) else None,
            use="imitated" if is_used[index] else "avoided" if is_avoided[index] else "left out",
        )
        for index, (number, each) in enumerate(
            zip(numbers_of(demos.audit).tolist(), episodes, strict=True)
        )
    ]


def table(rows: Sequence[Row]) -> Iterator[str]:
    """Without the columns that would be empty. Text of any width comes last."""
    printed = rows[:MOST_PRINTED]
    is_weighted = len({row.weight for row in rows} - {0}) > 1
    columns: dict[str, list[str]] = {
        "episode": [str(row.episode) for row in printed],
        "length": [f"{row.length:,}" for row in printed],
        "return": [_cell(row.total_reward, ",.1f") for row in printed],
        "unlike": [_cell(row.unlike, ".2f") for row in printed],
        "taken over": [_cell(row.taken_over, ",") for row in printed],
        "weight": [f"{row.weight:.3g}" * is_weighted for row in printed],
        "use": [row.use for row in printed],
    }
    cells = [[name, *values] for name, values in columns.items() if any(values)]
    labels = [shown(", ".join(filter(None, [spelt(r.label), *r.masks])), 60) for r in printed]
    widths = [max(map(len, column)) + 2 for column in cells]
    for *line, label in zip(*cells, ["label" * any(labels), *labels], strict=True):
        yield f"{''.join(map(str.rjust, line, widths))}  {label}".rstrip()
    if len(rows) > len(printed):
        yield f"  and {len(rows) - len(printed):,} more, which format=json lists"


def _cell(value: float | None, style: str) -> str:
    return "" if value is None else f"{value:{style}}"
