"""A Python function from one observation to one action."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np

from imitation.data.spaces import Spaces
from imitation.envs.making import look_in_working_directory
from imitation.errors import FAILURES, ImitationError, described, one_line

ExpertFunction = Callable[[Any], Any]


def imported(name: str) -> ExpertFunction:
    look_in_working_directory(name)
    try:
        function = resolve_name(name)
    except FAILURES as error:
        raise ImitationError(
            f"Cannot import the expert {name} ({type(error).__name__}: {one_line(error, 200)}). "
            "Its module must be in the working directory or on PYTHONPATH."
        ) from error
    if not callable(function) or isinstance(function, type):
        raise ImitationError(f"The expert {name} is no function. Name one of the observation.")
    return function


@dataclass(frozen=True)
class FunctionExpert:
    """Its actions are clipped to the env's bounds, so that they are what the env did."""

    function: ExpertFunction
    name: str
    spaces: Spaces
    may_abstain: bool = False
    """Whether it may return None, to leave a step to someone else."""

    def __call__(self, observations: list[Any]) -> list[Any]:
        return [*map(self.act, observations)]

    def act(self, observation: Any) -> Any:
        try:
            action = self.function(deepcopy(observation))  # Some write into theirs.
        except FAILURES as error:
            raise ImitationError(
                f"The expert {self.name} raised {described(error)}. Mend it."
            ) from error
        if action is None and self.may_abstain:
            return None
        if (fitted := fitted_action(action, self.spaces)) is None:
            raise ImitationError(
                f"The expert {self.name} returned {one_line(repr(action), 80)}, which is not one "
                f"of the env's actions, {one_line(self.spaces.action_space, 80)}. "
                "Return just the action."
            )
        return fitted


def fitted_action(action: Any, spaces: Spaces) -> Any:
    """As the env takes it. None if it is no action of that env."""
    codec = spaces.actions
    try:
        values = np.asarray(action.detach().cpu() if hasattr(action, "detach") else action, float)
        values = values.reshape(len(codec.low))
    except (TypeError, ValueError):
        return None
    fitted = values.clip(codec.low, codec.high)
    fitted = fitted if codec.dtype.kind == "f" else fitted.round()
    if not np.isfinite(values).all() or (spaces.discrete and (fitted != values).any()):
        return None
    return fitted.astype(codec.dtype).reshape(codec.shape)[()]  # An env may index by it.
