"""From what a person holds down to an action."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from imitation.envs import Environment
from imitation.envs.wrappers import Env
from imitation.errors import ImitationError, one_line
from imitation.experts.functions import fitted_action
from imitation.experts.person.keys import PersonKeys
from imitation.experts.person.layouts import ARROWS, CHARACTERS, REST, layout_of


@dataclass(frozen=True)
class Hands:
    held: dict[str, float] = field(default_factory=dict)
    """How far each key is down, from 0 to 1, the latest last. A stick stands for four keys."""
    pointer: tuple[float, float] | None = None
    """While it is pressed on the picture: where, from the top left, in shares of the sides."""

    def __bool__(self) -> bool:
        return bool(self.held or self.pointer)


class Controls:
    def __init__(self, environment: Environment, keys: PersonKeys) -> None:
        layout, self.spaces = layout_of(environment), environment.spaces
        if keys.keys is not None:
            layout = replace(layout, keys=keys.keys, meanings={})
        self.layout, self.strength = layout, keys.strength or layout.strength
        self.waits = layout.waits if keys.waits is None else keys.waits
        codec = self.spaces.actions
        self.low = np.where(np.isfinite(codec.low), codec.low, np.minimum(codec.high, 1) - 2)
        self.high = np.where(np.isfinite(codec.high), codec.high, np.maximum(self.low, -1) + 2)
        self.neutral = self.low if self.spaces.discrete else (self.low + self.high) / 2
        self._refuse_misfits()
        self.values = [self._values(*each) for each in enumerate(layout.keys)]

    def first_action(self, env: Env) -> np.ndarray:
        """What stands in for the last action, at the start of an episode."""
        return np.array(self.layout.place(env)) if self.layout.place else self.neutral

    def action(self, hands: Hands, last: Any) -> Any:
        held, numbers = hands.held, np.array(last, float).reshape(-1)
        numbers[len(self.values) :] = self.neutral[len(self.values) :]
        if hands.pointer and self.layout.place:
            numbers, held = self.low + (self.high - self.low) * hands.pointer, {}
        elif hands.pointer:  # It is a stick, which rests in the middle of the picture.
            x, y = 2 * np.array(hands.pointer) - 1
            held = {k: v for k, v in zip(ARROWS, (-x, x, y, -y), strict=True) if v > 0} | held
        for number, values in enumerate(self.values):
            down = [key for key in reversed(held) if key in values]
            if REST in values and not self.spaces.discrete:
                offset = sum(held[key] * (values[key] - values[REST]) for key in down)
                origin = numbers[number] if self.layout.place else values[REST]
                numbers[number] = origin + self.strength * offset
            elif down or REST in values:
                numbers[number] = values[max(down, key=held.__getitem__, default=REST)]
        return fitted_action(numbers, self.spaces)

    def legend(self, env: Env) -> list[tuple[str, str]]:
        """Each key, and what it does."""
        names = _names(env, len(self.low))
        return [
            (key, self.layout.meanings.get(key) or f"{name} = {value:.3g}")
            for name, values in zip(names, self.values, strict=False)
            for key, value in sorted(values.items(), key=lambda item: item[0] != "left")
            if key != REST
        ]

    def _values(self, number: int, text: str) -> dict[str, float]:
        keys, low, high = text.split("/"), self.low[number], self.high[number]
        if keys == [REST]:
            return {REST: self.neutral[number]}
        evenly = np.linspace(low, high, len(keys))
        values = low + np.arange(len(keys)) if self.spaces.discrete else evenly
        return {key: value for key, value in zip(keys, values, strict=True) if key}

    def _refuse_misfits(self) -> None:
        rows = [text.split("/") for text in self.layout.keys]
        counts = Counter(key for row in rows for key in row if key not in ("", REST))
        choices = self.spaces.actions.choices
        if not 0 < len(rows) <= len(self.low):
            raise ImitationError(
                f"person.keys has {len(rows)} entries, and the env's action is "
                f"{one_line(self.spaces.action_space, 80)}. Give one for each of its numbers."
            )
        for key, count in counts.items():
            if key not in (*ARROWS, *CHARACTERS):
                raise ImitationError(
                    f"person.keys cannot have {one_line(key, 30)}. Use left, right, up, down, "
                    "none, a digit, or a small letter other than n, q and r."
                )
            if count > 1:
                raise ImitationError(f"person.keys has {key} {count} times. Use it once.")
        for number, row in enumerate(rows):
            if row != [REST] and not (len(row) <= choices[number] if choices else len(row) > 1):
                fix = f"at most {choices[number]}" if choices else "two or more, as in a/none/d"
                raise ImitationError(
                    f"The entry {'/'.join(row)} of person.keys does not fit its number. Give {fix}."
                )


def _names(env: Env, count: int) -> list[str]:
    """Of an action's numbers. MuJoCo knows which joint each one drives."""
    model = getattr(env.unwrapped, "model", None)
    if (
        model is not None
        and getattr(model, "nu", None) == count
        and not model.actuator_trntype.any()
    ):
        joints = [model.joint(joint).name for joint in model.actuator_trnid[:, 0]]
        if all(joints):
            return joints
    return ["action"] if count == 1 else [f"action[{number}]" for number in range(count)]
