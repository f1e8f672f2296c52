"""What a user is told about a reading that the env prefers, or about a file that it contradicts."""

import math
from typing import Any

from imitation.demos.audit.findings import Finding
from imitation.demos.edits import override
from imitation.verifying.readings import Reading

ANYWAY = "If the file is right as it is, give demos.verify=false."
BETTER_READINGS = {
    "columns": ("columns_reordered", "The env has these observations in another order"),
    "scale_columns": ("other_units", "The env has these observations in other units"),
    "shift_actions": ("actions_shifted", "Each state's action stands in another row"),
    "rescale_actions": ("actions_rescaled", "The env has these actions on another scale"),
    "action_order": ("actions_reordered", "The env has these actions in another order"),
    "flip_actions": ("actions_flipped", "Some actions have the opposite sign of the env's"),
}
"""For each key that the env judges: its finding's code, and what was seen."""


def better_reading(key: str, value: Any, names: list[str], is_repaired: bool) -> Finding:
    code, seen = BETTER_READINGS[key]
    if not value:
        seen = f"The file is right without demos.{key}"
    elif key == "scale_columns":
        seen = _units(value, names)
    seen = f"{seen}: read so, the env predicts the file's next states."
    if is_repaired:
        return Finding(code, "warning", f"{seen} They are repaired, as by {override(key, value)}.")
    # At another rate, every move seems to have another unit.
    rate = " Another rate, which demos.fps gives, would look alike." * (key == "scale_columns")
    return Finding(code, "error", f"{seen}{rate} Use {override(key, value)}.")


def unknown_order(as_written: Reading, by_name: Reading) -> Finding:
    first, second = (override("columns", [*each.columns]) for each in (as_written, by_name))
    seen = "The env takes the observation's parts side by side, and does not show in which order"
    fix = f"Use {first} for the file's order, or {second} for that of their names"
    return Finding("columns_reordered", "error", f"{seen}. {fix}.")


def other_rate(rate: float) -> Finding:
    if rate > 1:
        wrapper = f"{{_target_:imitation.envs.ActionRepeat,_partial_:true,times:{rate}}}"
        seen = f"spans {rate} of the env's"
        fix = f"If it held each action, use 'env.wrappers=[{wrapper}]'"
    else:
        seen = f"is 1/{1 / rate:.0f} of the env's"
        fix = "Give the env the file's rate, in env.kwargs"
    states = "To learn from its states alone, give its rate as demos.fps"
    return Finding("other_rate", "error", f"A step of the file {seen}. {fix}. {states}. {ANYWAY}")


def contradicted(column: int) -> Finding:
    cause = "The observations may be normalised, or from another env: choose the file's own."
    return Finding("contradicted", "error", f"{_goes_elsewhere(column)} {cause} {ANYWAY}")


def actions_unrecorded() -> Finding:
    seen = "The actions never change, and the env does not follow the file with them"
    fix = "If they were not recorded, give demos.fields.actions=[] to learn from the states alone"
    return Finding("contradicted", "error", f"{seen}. {fix}. {ANYWAY}")


def other_dynamics(column: int) -> Finding:
    effect = "so an expert may earn more or less here than the file's return, which scores 1"
    message = f"{_goes_elsewhere(column)} Its dynamics differ, {effect}."
    return Finding("other_dynamics", "warning", message)


def _goes_elsewhere(column: int) -> str:
    seen = "From the file's states and actions, the env goes elsewhere than the file does"
    return f"{seen}, most of all in column {column}."


def _units(factors: list[list[float]], names: list[str]) -> str:
    column, factor = int(factors[0][0]), factors[0][1]
    name = f" ({names[column]})" if column < len(names) else ""
    others = f", and {len(factors) - 1} more are in other units too" * (len(factors) > 1)
    sides = {
        f"{math.pi / 180:.3g}": " (degrees for radians)",
        f"{180 / math.pi:.3g}": " (radians for degrees)",
    }
    size = f"{1 / factor:.3g} times the env's{sides.get(f'{factor:.3g}', '')}"
    return f"The numbers in column {column}{name} of the observations are {size}{others}"
