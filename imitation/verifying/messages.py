"""What a user is told about a reading that the env prefers, or about a file that it contradicts."""

import math
from typing import Any

from imitation.demos.audit.findings import Finding
from imitation.demos.edits import override
from imitation.verifying.readings import Reading

ANYWAY = "If the file is right as it is, give demos.verify=false."


def better_reading(key: str, value: Any, names: list[str], is_repaired: bool) -> Finding:
    if key == "scale_columns":
        code, seen = "other_units", _units(value, names)
    elif key == "columns":
        code, seen = "columns_reordered", "The env has these observations in another order"
    elif key == "action_order":
        code, seen = "actions_reordered", "The env has these actions in another order"
    elif key == "flip_actions":
        code, seen = "actions_flipped", "Some actions have the opposite sign of the env's"
    elif key == "shift_actions":
        code, seen = "actions_shifted", _timing(value)
    else:
        code, seen = "actions_rescaled", _scale(value)
    seen = f"{seen}: read so, the env predicts the file's next states."
    if is_repaired:
        return Finding(code, "warning", f"{seen} They are repaired, as by {override(key, value)}.")
    return Finding(code, "error", f"{seen} Use {override(key, value)}.")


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
    return Finding("other_rate", "error", f"A step of the file {seen}. {fix}. {ANYWAY}")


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


def _timing(shift: int) -> str:
    if not shift:
        return "Each action is in the row of its own state already"
    rows = "one row" if abs(shift) == 1 else f"{abs(shift)} rows"
    return f"Each action stands {rows} {'after' if shift > 0 else 'before'} its state"


def _scale(span: bool | list[float]) -> str:
    if not span:
        return "The actions are on the env's scale already"
    low, high = (-1, 1) if span is True else span
    return f"The actions are on a scale of {low:.3g} to {high:.3g}"


def _units(factors: list[list[float]], names: list[str]) -> str:
    if not factors:
        return "The observations are in the env's units already"
    column, factor = int(factors[0][0]), factors[0][1]
    name = f" ({names[column]})" if column < len(names) else ""
    others = f", and {len(factors) - 1} more are in other units too" * (len(factors) > 1)
    sides = {
        f"{math.pi / 180:.3g}": " (degrees for radians)",
        f"{180 / math.pi:.3g}": " (radians for degrees)",
    }
    size = f"{1 / factor:.3g} times the env's{sides.get(f'{factor:.3g}', '')}"
    return f"The numbers in column {column}{name} of the observations are {size}{others}"
