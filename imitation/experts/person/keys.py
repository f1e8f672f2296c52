"""The `person` keys, which conf/config.yaml explains."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from pydantic import Field

from imitation.config.inputs import Config, section
from imitation.data.arguments import Port, Positive, construct


@dataclass(frozen=True, kw_only=True)
class PersonKeys:
    keys: Sequence[str] | None = None
    strength: Annotated[float, Field(gt=0, le=1)] | None = None
    waits: bool | None = None
    speed: Positive = 1.0
    device: str | None = None
    port: Port = 0


def person_keys(config: Config) -> PersonKeys:
    return construct("person", partial(PersonKeys, **section(config, "person", "speed")))
