"""What a user asks of a report, on the command line or in a small YAML file."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import Field

from imitation.data.arguments import construct
from imitation.errors import ImitationError, one_line, suggestion
from imitation.report.runs import FoundRun
from imitation.report.statistics import Statistic

Filter = dict[str, str | list[str]]
Inches = Annotated[float, Field(ge=2, le=20)]


@dataclass(frozen=True)
class Choices:
    metric: str | None = None
    statistic: Statistic = "iqm"
    x: str | None = None
    """A key to draw the final results against."""
    width: Inches | None = None
    labels: dict[str, str] = field(default_factory=dict)
    order: list[str] = field(default_factory=list)
    only: Filter = field(default_factory=dict)
    without: Filter = field(default_factory=dict)
    ignore: list[str] = field(default_factory=list)
    """Keys in which the seeds of one setting may differ."""

    @classmethod
    def read(cls, path: Path | None, **given: Any) -> "Choices":
        """What is given and not None comes before the file."""
        keys = _read_yaml(path.expanduser()) if path else {}
        return construct("", partial(cls, **keys | {k: v for k, v in given.items() if v}))

    def selected(self, runs: Sequence[FoundRun]) -> list[FoundRun]:
        known = {key for run in runs for key in (*run.config, *run.overrides, *run.summary)}
        for key in {*self.only, *self.without, *self.ignore, *filter(None, [self.x])} - known:
            raise ImitationError(f"No run has the key {one_line(key)}. {suggestion(key, known)}")
        kept = [
            run.without(self.ignore)
            for run in runs
            if all(_matches(run, self.only)) and not any(_matches(run, self.without))
        ]
        if not kept:
            raise ImitationError(f"None of the {len(runs)} runs passes `only` and `without`.")
        return kept


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        # Every value stays text, so that a label `no` or `1e-3` is read as it was written.
        content = yaml.load(path.read_bytes(), yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise ImitationError(f"{path} is not valid YAML: {one_line(error)}") from None
    if not isinstance(content, dict):
        raise ImitationError(f"{path} should hold keys, such as `labels: {{gail: GAIL}}`.")
    return content


def _matches(run: FoundRun, wanted: Mapping[str, str | list[str]]) -> list[bool]:
    return [
        any(_is(run.value(key), text) for text in ([texts] if isinstance(texts, str) else texts))
        for key, texts in wanted.items()
    ]


def _is(value: object, text: str) -> bool:
    with suppress(ValueError):
        if float(str(value)) == float(text):
            return True
    return ("null" if value is None else str(value).replace(" ", "")).lower() == (
        text.replace(" ", "").lower()
    )
