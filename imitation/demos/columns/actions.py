"""Keys beside the actions that command a further part of the robot, such as `base_action`."""

from collections.abc import Mapping

from imitation.demos.columns.fields import entry_at, listed
from imitation.demos.columns.names import ABOUT_A_FIELD, Chosen, ordered, words_of
from imitation.demos.columns.values import Values, parts_of
from imitation.demos.readers.source import Node, Unreadable

BODY = {"base", "wheel", "wheels", "torso", "waist", "lift", "head", "neck", "left", "right"}
BODY |= {"arm", "hand", "gripper", "finger", "fingers", "leg", "legs", "mobile", "chassis"}
RESTATED = {"prev", "previous", "last", "next", "past", "history", "chunk", "raw", "orig"}
RESTATED |= {"abs", "absolute", "rel", "relative", "delta", "normalized", "scaled", "clipped"}
RESTATED |= {"pad", "id", "idx", "index", "onehot", "hot", "value", "values", "dist", "logprob"}
RESTATED |= {"time", "timestamp", "timestamps", "cost", "reward", "penalty", "valid", "masks"}


def further_actions(node: Mapping[str, Node], chosen: Chosen) -> list[str]:
    """Those that name a part of a body. One that might be either is refused."""
    taken, main = {key for found in chosen.values() for key in found}, chosen.get("actions", [])
    further = []
    for key in [key for key in node if "action" in key.lower() and key not in taken]:
        words = set(words_of(key))
        if not words & {"action", "actions"} or words & (ABOUT_A_FIELD | RESTATED):
            continue
        own, theirs = (_shape(node, name) for name in (key, (main or [key])[0]))
        if not own or own[:1] != theirs[:1]:
            continue
        if words & BODY:
            further.append(key)
        elif own != theirs:  # In the actions' own shape it is another version of them.
            known = listed(main).replace(", ", ",")
            raise Unreadable(
                f"{listed([key])} may be a further action. Join it with demos.fields.actions="
                f"[{known},{listed([key])}], or leave it out with demos.fields.actions=[{known}]."
            )
    return ordered(further)


def _shape(node: Mapping[str, Node], key: str) -> tuple[int, ...]:
    parts = dict(parts_of(entry_at(node, key)))
    return Values(key, parts).shape if parts else ()
