"""The `demos` keys: which demonstrations, how to read them, and what to repair."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StrictFloat

from imitation.data.arguments import Count, Finite, Positive, ProperShare, Size

Role = Literal[
    "observations",
    "next_observations",
    "actions",
    "rewards",
    "terminations",
    "truncations",
    "dones",
    "continues",
    "starts",
    "lengths",
    "episode_ids",
    "step_numbers",
    "tasks",
    "has_next_observation",
    "quality",
    "weights",
    "interventions",
]
JUDGEMENTS: dict[Role, list[str]] = {
    "quality": ["quality", "rating", "grade", "success", "successful", "good", "outcome", "label"],
    "weights": ["episode_weight", "sample_weight"],
    "interventions": ["intervention", "intervened", "takeover", "intv_label"],
}
"""The roles that judge steps, with their keys' names in order of preference."""
Selector = int | str | Sequence[int | str]
"""Keys or columns, by name, pattern, number or range of numbers. An empty list is none."""
Side = Annotated[int, Field(ge=5, le=4096)]
"""Of a picture, in pixels."""


def _expanded(columns: object) -> list[object]:
    """A range such as 2:8 stands for its numbers, without the last."""
    if not isinstance(columns, Sequence):
        raise ValueError("it should be a list, or a range such as '2:8', which YAML needs quoted")
    numbers: list[object] = []
    for each in [columns] if isinstance(columns, str) else columns:
        ends = re.fullmatch(r"(\d{1,6}):(\d{1,6})", str(each))
        if ":" in str(each) and not (ends and int(ends[1]) < int(ends[2])):
            raise ValueError("a range is START:STOP, with START below STOP, as in 2:8")
        numbers += range(int(ends[1]), int(ends[2])) if ends else [each]
    return numbers


@dataclass(frozen=True, kw_only=True)
class DemoKeys:
    """conf/config.yaml says what each key means."""

    path: Path | None = None
    episodes: Size | None = None
    select: str | Annotated[StrictFloat, Field(allow_inf_nan=False)] | Sequence[Count] = "auto"
    avoid: ProperShare = 0.25
    reaction_steps: Count | None = None
    stride: Size = 1
    held_out: ProperShare = 0.0
    bundled: str | None = None
    bundled_episodes: Size | None = None

    fields: dict[Role, Selector | None] = field(default_factory=dict)
    cameras: bool | str | Sequence[str] | None = None
    image_size: tuple[Side, Side] | None = None
    most_pixels: Annotated[int, Field(ge=256)] | None = None
    layout: Literal["steps", "episodes", "parallel"] | None = None
    drop_columns: int | Sequence[int] = ()
    episode_length: Size | Sequence[Size] | None = None
    split_at_jumps: bool = False
    delimiter: Annotated[str, Field(pattern=r"^([^\r\n\"]|tab|space)$")] | None = None
    decimal: Literal["point", "comma"] | None = None
    max_gigabytes: Positive | None = None

    drop_episodes: Count | Sequence[Count] = ()
    skip_steps: Count = 0
    shift_actions: Literal[-2, -1, 0, 1, 2] = 0
    rescale_actions: bool | tuple[Finite, Finite] = False
    action_order: Sequence[Count] = ()
    flip_actions: Sequence[Count] = ()
    scale_columns: Sequence[tuple[Count, Finite]] = ()
    columns: Annotated[Sequence[Count], BeforeValidator(_expanded)] = ()
    fps: Positive | None = None
    terminated: bool | None = None
    repair: bool = True
    verify: bool = True

    @property
    def action_range(self) -> tuple[float, float] | None:
        """What stands for the env's bounds in the file, if they do not themselves."""
        given = self.rescale_actions
        return (-1.0, 1.0) if given is True else (given[0], given[1]) if given else None

    @property
    def steps_removed(self) -> int:
        """From each episode."""
        return self.skip_steps + abs(self.shift_actions)
