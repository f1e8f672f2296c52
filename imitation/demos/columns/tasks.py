"""Where a dataset has several tasks, the task's number is the last of each observation."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from imitation.data.nested import as_rows, leaves, natural_order, structured
from imitation.data.on_disk import is_on_disk
from imitation.demos.columns.cameras import STATES
from imitation.demos.columns.fields import entry_at
from imitation.demos.columns.names import Chosen, match_roles
from imitation.demos.columns.values import Values, numbers
from imitation.demos.episodes import Episode, Recording
from imitation.demos.keys import DemoKeys
from imitation.demos.readers.pictures import is_camera
from imitation.demos.readers.source import Node, Unreadable, is_list, shown
from imitation.errors import ImitationError

UNKNOWN = -1


class Tasks:
    def __init__(self, keys: DemoKeys) -> None:
        self.is_wanted = keys.fields.get("tasks") not in ([], ())
        self.is_chosen = keys.fields.get("tasks") is not None
        self.codes: dict[int | str, int] = {}
        """For each task as the files spell it. Their numbers are known only once all are."""
        self.key, self.observed, self.is_listed = "", list[str](), False

    def read(self, node: Mapping[str, Node], chosen: Chosen) -> tuple[Values | None, Chosen]:
        """The codes, and the roles without the task, even if the user put it last in a list."""
        rest = chosen.copy()
        observed, named = rest["observations"], rest.pop("tasks", [])
        among = [key for key in observed if "tasks" in match_roles((key,))]
        key = next(iter(among or named), "")
        if not (key and self.is_wanted) or key in observed[: max(1, len(observed) - 1)]:
            return None, rest
        codes = None
        with suppress(ValueError, Unreadable, ImitationError):  # A goal, say, or a document.
            codes = numbers(self._coded(entry_at(node, key)))
        if codes is None and self.is_chosen and key not in observed:
            raise Unreadable(
                f"{shown(key)} holds neither names nor whole numbers. Change demos.fields.tasks."
            )
        if codes is None or (key in observed and Values(key, {(): codes}).shape[1:]):
            return None, rest
        rest |= {role: [k for k in rest[role] if k != key] for role in STATES if role in rest}
        self.key, self.observed, self.is_listed = key, rest["observations"], key in observed
        return Values(key, {(): codes}), rest

    def _coded(self, entry: Node) -> Node:
        if isinstance(entry, np.ndarray):
            labels, places = np.unique(entry, return_inverse=True)
            return np.array(self._coded(labels.tolist()))[places].reshape(entry.shape)
        if is_list(entry):
            return [*map(self._coded, entry)]
        label = entry.decode(errors="replace") if isinstance(entry, bytes) else entry
        if label is None or label != label or label == "":
            return UNKNOWN
        if isinstance(label, str) and not label.strip().isdecimal():
            return self.codes.setdefault(" ".join(label.split()), len(self.codes))
        if not isinstance(label, str | int | float | np.number) or float(label) % 1:
            raise ValueError(label)
        return self.codes.setdefault(int(label), len(self.codes))

    def give(self, recording: Recording, described: Mapping[str, int], order: list[int]) -> None:
        """Numbers stay what they are, and names are counted in their order."""
        found = {index: codes for index, codes in recording.tasks.items() if codes.max() > UNKNOWN}
        seen = {code for codes in found.values() for code in np.unique(codes).tolist()}
        labels = [label for label, code in self.codes.items() if code in seen]
        if len(labels) < 2 and not self.is_listed:
            recording.unused |= dict.fromkeys(filter(None, [self.key]))
            return
        if len(found) < len(recording.episodes):
            raise Unreadable(
                f"only some episodes have a task in {shown(self.key)}. Give each one, or use "
                "demos.fields.tasks=[]."
            )
        labels.sort(key=lambda label: natural_order(str(label)))
        are_numbers = all(isinstance(label, int) for label in labels)
        number_of = {label: label if are_numbers else rank for rank, label in enumerate(labels)}
        by_code = np.array([number_of.get(label, UNKNOWN) for label in self.codes], np.float32)
        for index, codes in found.items():
            tasks = by_code[np.where(codes == UNKNOWN, codes.max(), codes).astype(int)]
            recording.episodes[index] = _with_task(recording.episodes[index], tasks, order)

        names = {n: name for name, n in (described if are_numbers else number_of).items()}
        tasks = [f"{n}: {names[n]}" if n in names else str(n) for n in number_of.values()]
        recording.columns["tasks"] = tasks
        recording.columns.get("observations", []).append(self.key)
        observed = ",".join(self.observed) if len(self.observed) < 9 else "..."
        recording.findings["several_tasks"] = (
            f"The tasks are {shown('; '.join(tasks), 2000)}. So the task's number is the last of "
            f"each observation, as with demos.fields.observations=[{shown(observed, 200)},"
            f"{shown(self.key)}], and the policy must be given it. To leave it out, use "
            "demos.fields.tasks=[]."
        )


def _with_task(episode: Episode, tasks: np.ndarray, order: list[int]) -> Episode:
    before, count = _appended(episode.observations, tasks, order), episode.num_transitions
    if is_on_disk(before) and count < len(episode):  # So that no frame is held twice.
        return replace(episode, observations=before, next_observations=before[1:])
    after = _appended(episode.next_observations, np.r_[tasks[1:], tasks[-1]][:count], order)
    return replace(episode, observations=before, next_observations=after)


def _appended(observations: np.ndarray, tasks: np.ndarray, order: list[int]) -> np.ndarray:
    """Beside cameras, the numbers are the part `state`."""
    plain = [as_rows(part) for part in leaves(observations) if not is_camera(part)]
    state = np.column_stack([*plain, tasks])[:, [*order, -1] if order else slice(None)]
    if (cameras := _cameras(observations)) is None:
        return state
    parts = {n: cameras[n] for n in cameras.dtype.names or ()} or {"image": cameras}
    parts["state"] = state
    return structured({name: parts[name] for name in sorted(parts, key=natural_order)})


def _cameras(values: np.ndarray) -> np.ndarray | None:
    if not values.dtype.names:
        return values if is_camera(values) else None
    parts = {n: part for n in values.dtype.names if (part := _cameras(values[n])) is not None}
    return structured(parts) if parts else None
