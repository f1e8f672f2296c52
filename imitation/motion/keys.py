"""The keys of env=robot. conf/env/robot.yaml explains them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from imitation.data.arguments import Finite, Positive, ProperShare, Weight

Auto = Literal["auto"]
RotationForm = Literal["wxyz", "xyzw", "euler", "rotvec"]
Rate = Annotated[float, Field(ge=5, le=2000)]


@dataclass(frozen=True, kw_only=True)
class RobotKeys:
    model: Path
    tracks: bool | Auto = "auto"
    seconds: Annotated[float, Field(gt=0, le=600)] = 10.0
    rate: Rate | Auto = "auto"
    stiffness: Positive | Sequence[Positive] | Auto = "auto"
    damping: Weight | Sequence[Weight] | Auto = "auto"
    action_range: Weight | Sequence[Weight] | Auto = "auto"
    fall_height: Positive | Auto = "auto"
    fall_tilt: Positive = 0.8
    speeds: tuple[Finite, Finite] | Auto = "auto"
    clip_joints: Sequence[str] = ()
    clip_rotation: RotationForm | None = None
    clip_degrees: bool = False
    loop: bool | None = None
    lift: Finite | None = None
    randomize: Weight = 0.0
    mass_spread: ProperShare = 0.15
    friction_spread: ProperShare = 0.4
    delay: Weight = 0.01
    push: Weight | None = None
    push_share: Weight = 0.2
    push_every: Positive = 2.0
