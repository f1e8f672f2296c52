"""Where a stretch's episodes stop, and whether the env ended them."""

import numpy as np

from imitation.demos.keys import Role
from imitation.demos.layouts.stretch import FLAGS, Columns, Stretch


def find_stops(stretch: Stretch, is_episode: bool) -> Columns:
    """For each field that marks any, the numbers of steps up to the ends that it marks."""
    found: Columns = {}
    ids, counter = stretch.per_step("episode_ids"), stretch.per_step("step_numbers")
    if ids is not None:
        found["episode_ids"] = np.flatnonzero(ids[1:] != ids[:-1]) + 1
    if counter is not None and len(falls := np.flatnonzero(counter[1:] < counter[:-1]) + 1):
        found["step_numbers"] = falls
    if len(stretch.final_stops):
        found["actions"] = stretch.final_stops
    for role in FLAGS:
        flags = stretch.per_step(role)
        raised = np.flatnonzero(() if flags is None else flags) + 1
        # Within a known episode, a flag that stays up marks success, and not further ends.
        stays_up = (is_episode or ids is not None) and (np.diff(raised) == 1).any()
        if len(raised) and not stays_up:
            found[role] = raised
    if (starts := stretch.per_step("starts")) is not None and np.isin(starts, (0, 1)).all():
        found["starts"] = np.flatnonzero(starts)
    return found or _listed_stops(stretch)


def _listed_stops(stretch: Stretch) -> Columns:
    """From one number an episode: its length, its first row, or its last."""
    roles: tuple[Role, ...] = ("lengths", "starts", "dones")
    steps = stretch.steps
    for role in roles:
        values = stretch.columns.get(role)
        if values is None or values.dtype == bool or (role == "dones" and len(values) == steps):
            continue
        if not ((values >= 0) & (values <= steps + len(values))).all():
            continue
        stops = values.astype(int)
        if role == "lengths":  # They may count each episode's last observation.
            stops = np.cumsum(stops - (stops.sum() == steps + len(stops)))
        elif role == "dones" and stops[-1:].tolist() == [steps - 1]:
            stops = stops + 1
        complete = role == "starts" or stops[-1:].tolist() == [steps]
        if complete and (np.diff(stops) >= 0).all() and stops.max(initial=0) <= steps:
            if role == "dones":
                del stretch.columns[role]  # Row numbers say nothing of why episodes end.
            return {role: stops}
    return {}


def find_terminations(stretch: Stretch, stops: np.ndarray) -> np.ndarray | None:
    """For each episode. None if the stretch has no flags."""
    ends: Columns = {}
    for role in [role for role in FLAGS if role in stretch.columns]:
        flags = stretch.columns[role] != 0
        if len(flags) == stretch.steps:
            ends[role] = flags[stops - 1]
        elif len(flags) == len(stretch.observations) == stretch.steps + len(stops):
            ends[role] = flags[stops + np.arange(len(stops))]
        elif len(flags) == len(stops):
            ends[role] = flags
        else:
            raise stretch.misfit(role, f"{stretch.steps} rows, one a step, or one an episode")
    never = np.zeros(len(stops), bool)
    done = ends.get("dones", never) & ~ends.get("truncations", never)
    return ends.get("terminations", done) if ends else None
