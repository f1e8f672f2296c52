"""An env's spaces as codecs. Agents, demonstrations and loaded models all go through these."""

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Space, Tuple

from imitation.data.codecs import Clipped, Codec, Embedded, Flat, Image, Nested, OneHot, Scaled
from imitation.data.rotations import Rotations, Turning, TurningBox
from imitation.errors import ImitationError

if TYPE_CHECKING:
    from imitation.data.pretrained import ResNet

SMALLEST_IMAGE = 5  # Pixels a side.


class Spaces:
    def __init__(
        self,
        observation_space: Space[Any],
        action_space: Space[Any],
        image_encoder: str | None = None,
        digest: str | None = None,
    ) -> None:
        self.encoder: ResNet | None = None
        if image_encoder:
            if not _observation_codec(observation_space, "observations", None).images:
                raise ImitationError(
                    "env.image_encoder needs an image among the observations. Leave it out."
                )
            from imitation.data.pretrained import open_encoder  # It imports torch.

            self.encoder = open_encoder(image_encoder, digest)
        self.image_encoder = self.encoder.name if self.encoder else None
        self.observation_space, self.action_space = observation_space, action_space
        self.observations = _observation_codec(observation_space, "observations", self.encoder)
        self.actions = _action_codec(action_space)
        self.discrete = isinstance(self.actions, OneHot)
        self.bounded = not isinstance(action_space, Box) or action_space.is_bounded()

    def describe(self) -> dict[str, Any]:
        return {
            "observations": _describe(self.observation_space),
            "actions": _describe(self.action_space),
        } | ({"image_encoder": [self.encoder.name, self.encoder.digest]} if self.encoder else {})

    def misfit(self, other: "Spaces") -> str | None:
        """The name of a space in which a policy for one would not do for the other.

        The bounds of actions scale a policy's outputs. Those of observations change nothing.
        """
        if len({each.encoder and each.encoder.digest for each in (self, other)}) > 1:
            return "image_encoder"
        if _layout(self.observations) != _layout(other.observations):
            return "observation_space"
        ours, theirs = ((_layout(c), *c.low, *c.high) for c in (self.actions, other.actions))
        return None if ours == theirs else "action_space"

    @classmethod
    def from_description(cls, description: dict[str, Any]) -> "Spaces":
        observations, actions = (_rebuild(description[key]) for key in ("observations", "actions"))
        return cls(observations, actions, *description.get("image_encoder", ()))


def _layout(codec: Codec) -> Any:
    if isinstance(codec, Nested):
        return {name: _layout(part) for name, part in codec.parts.items()}
    return codec.size, list(codec.choices), list(codec.images)


def _observation_codec(space: Space[Any], place: str, encoder: "ResNet | None") -> Codec:
    if isinstance(space, Dict | Tuple) and len(space):
        parts = space.items() if isinstance(space, Dict) else enumerate(space)
        return Nested(
            {str(k): _observation_codec(part, f"{place}[{k!r}]", encoder) for k, part in parts}
        )
    if isinstance(space, Discrete | MultiDiscrete):
        return _one_hot(space)
    if isinstance(space, MultiBinary):
        return Flat(np.zeros(space.shape), np.ones(space.shape), space.dtype, whole=True)
    if isinstance(space, TurningBox):
        return Turning(space)
    if isinstance(space, Box) and _is_image(space):
        return Embedded(space.low, space.high, encoder) if encoder else Image(space.low, space.high)
    if isinstance(space, Box):
        return Flat(space.low, space.high, space.dtype)
    raise _unsupported(space, place, "Box, Discrete, MultiDiscrete, MultiBinary, Dict or Tuple")


def _action_codec(space: Space[Any]) -> Codec:
    if isinstance(space, Discrete | MultiDiscrete):
        return _one_hot(space)
    if isinstance(space, MultiBinary):
        return OneHot(np.full(space.shape, 2), np.zeros(space.shape, int), space.dtype)
    if isinstance(space, Box):
        kind = Scaled if space.is_bounded() else Clipped
        if isinstance(space, TurningBox):
            return Turning(space, kind)
        return kind(space.low, space.high, space.dtype)
    raise _unsupported(space, "actions", "Box, Discrete, MultiDiscrete or MultiBinary")


def _one_hot(space: "Discrete[Any] | MultiDiscrete") -> OneHot:
    counts = space.n if isinstance(space, Discrete) else space.nvec
    return OneHot(np.asarray(counts, int), np.asarray(space.start, int), space.dtype)


def _is_image(space: Box) -> bool:
    if space.dtype != np.uint8 or not 2 <= len(space.shape) <= 4 or space.high.max() != 255:
        return False
    return sorted(space.shape[-3:])[-2] >= SMALLEST_IMAGE


def _unsupported(space: Space[Any], place: str, supported: str) -> ImitationError:
    return ImitationError(
        f"The env's {place} are {type(space).__name__}, which is not supported. "
        f"Make them {supported} with a wrapper in env.wrappers."
    )


def _describe(space: Space[Any]) -> dict[str, Any]:
    if isinstance(space, Dict):
        return {"type": "dict", "names": list(space), "parts": [*map(_describe, space.values())]}
    if isinstance(space, Tuple):
        return {"type": "tuple", "parts": [*map(_describe, space)]}
    if isinstance(space, Discrete):
        return {"type": "discrete", "n": int(space.n), "start": int(space.start)}
    if isinstance(space, MultiDiscrete):
        return {"type": "multi_discrete", "counts": space.nvec, "starts": space.start}
    if isinstance(space, MultiBinary):
        return {"type": "multi_binary", "shape": list(space.shape)}
    assert isinstance(space, Box)
    rotations = space.rotations._asdict() if isinstance(space, TurningBox) else {}
    return {"type": "box", "low": space.low, "high": space.high, **rotations}


def _rebuild(description: dict[str, Any]) -> Space[Any]:
    match description:
        case {"type": "dict", "names": names, "parts": parts}:
            return Dict(list(zip(names, map(_rebuild, parts), strict=True)))
        case {"type": "tuple", "parts": parts}:
            return Tuple(map(_rebuild, parts))
        case {"type": "discrete", "n": n, "start": start}:
            return Discrete(n, start=start)
        case {"type": "multi_discrete", "counts": counts, "starts": starts}:
            return MultiDiscrete(counts, counts.dtype, start=starts)
        case {"type": "multi_binary", "shape": shape}:
            return MultiBinary(shape)
    box = Box(description["low"], description["high"], dtype=description["low"].dtype)
    if "angles" in description:
        return TurningBox(box, Rotations(description["angles"], description["quaternions"]))
    return box
