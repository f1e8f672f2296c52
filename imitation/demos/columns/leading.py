"""How many of the fields' axes count steps, episodes or envs, and not a step's own numbers."""

import numpy as np

from imitation.demos.columns.fields import Fields
from imitation.demos.columns.names import FLAGS, match_roles
from imitation.demos.keys import JUDGEMENTS, Role
from imitation.demos.readers.smoothness import CORNER, time_runs_across, time_runs_down

SCALARS: tuple[Role, ...] = ("rewards", *FLAGS, "continues", "starts")


def leading_axes(fields: Fields) -> int:
    """0 if the fields are one step, 1 for time, and 2 for time with episodes or envs."""
    count = _by_shapes(fields)
    return 1 if count == 2 and _second_axis_is_of_joints(fields) else count


def _second_axis_is_of_joints(fields: Fields) -> bool:
    """Named arrays of joints or bodies agree in it as those of envs do. A reward would tell."""
    observations = fields["observations"]
    scalars = [fields[role].shape for role in SCALARS if role in fields]
    is_told = any(_shared(shape, observations.shape) == 2 for shape in scalars)
    if observations.is_ragged or is_told or "lengths" in fields:
        return False
    parts = [np.asarray(part) for part in observations.parts.values() if len(np.shape(part)) < 4]
    if observations.side_by_side and (matrices := [part for part in parts if part.ndim == 2]):
        are_columns = all(path and path[0].isdigit() for path in observations.parts)
        return not are_columns and not time_runs_across(np.dstack(matrices))
    is_alone = fields.keys() <= {"observations", "tasks", *JUDGEMENTS}
    is_alone &= not match_roles((observations.name,))
    return is_alone and any(map(_is_of_bodies, parts))


def _is_of_bodies(values: np.ndarray) -> bool:
    is_spatial = values.shape[2:] in ((3,), (4,)) and not time_runs_across(values)
    return is_spatial or time_runs_down(values[:CORNER, :CORNER])


def _by_shapes(fields: Fields) -> int:
    observations, lengths = fields["observations"], fields.get("lengths")
    if isinstance(observations.first, list):
        return 2
    shape, dtype = observations.shape, observations.first.dtype
    if lengths and len(shape) > 2 and lengths.shape[:1] == shape[:1] and not lengths.is_ragged:
        return 2 if np.max(lengths.first, initial=0) <= shape[1] else 1
    by_scalars = [_shared(fields[role].shape, shape) for role in SCALARS if role in fields]
    actions, rewards = fields.get("actions"), fields.get("rewards")
    if actions is None:
        own_axes = 3 if dtype == np.uint8 and len(shape) > 2 else 1  # An image, or a vector.
        return max(by_scalars, default=min(2, max(0, len(shape) - own_axes)))
    may_be_scalar = dtype.kind in "iu" and dtype != np.uint8
    by_actions = _shared(actions.shape, shape if may_be_scalar else shape[:-1])
    if rewards is None:
        return max([by_actions, *by_scalars])
    if "next_observations" in fields:  # A step may hold the next n rewards.
        by_scalars[0] = min(by_scalars[0], _shared(rewards.shape, actions.shape))
    # A vector of actions may happen to be as long as an axis of the observation.
    by_actions -= by_actions == len(actions.shape)
    # Actions and rewards that agree show time even if the observations have rows missing or spare.
    agree = rewards.shape[:1] == actions.shape[:1] > (1,) and len(shape) > 1
    return max(int(agree), by_actions, *by_scalars)


def _shared(shape: tuple[int, ...], observed: tuple[int, ...]) -> int:
    """How many leading axes a field has in common with the observations, which may have T + 1."""
    fits = [theirs - own in (0, 1) for own, theirs in zip(shape[:2], observed, strict=False)]
    count = [*fits, False].index(False)
    while count and shape[count - 1] == 1 and (observed[count - 1] == 1 or count == len(observed)):
        count -= 1
    return count
