"""Consecutive steps, as arrays with one row each. They may hold several episodes."""

import numpy as np

from imitation.demos.columns.names import FLAGS, VECTORS
from imitation.demos.episodes import Note
from imitation.demos.keys import Role
from imitation.demos.readers.source import Unreadable

Columns = dict[Role, np.ndarray]
OF_EVERY_STEP: tuple[Role, ...] = (*VECTORS[1:], "rewards", "has_next_observation")


class Stretch:
    """Only the observations may have more rows than `steps`, and marks of ends fewer."""

    def __init__(
        self, columns: Columns, labels: dict[Role, str], is_episode: bool, note: Note
    ) -> None:
        self.columns, self.labels, self.note = dict(columns), dict(labels), note
        self.is_episode = is_episode
        """The file's structure bounds it."""
        self.ignored: list[str] = []
        """The keys that have a role's name, and not its shape."""
        self._flatten_scalars()
        self._read_continues_as_dones()
        self.steps = self._count_steps()
        self._sort_rows()
        self.final_stops = self._remove_final_rows()
        self._check_shapes()

    @property
    def observations(self) -> np.ndarray:
        return self.columns["observations"]

    def per_step(self, role: Role) -> np.ndarray | None:
        values = self.columns.get(role)
        if values is not None and role == "starts" and len(values) == self.steps + 1:
            return values[:-1]
        return values if values is not None and len(values) == self.steps else None

    def by_episode(self, role: Role, stops: np.ndarray) -> list[np.ndarray]:
        """One value a step. A file may give one an observation or an episode, or just one."""
        values, count = self.columns.get(role, np.zeros(0)), len(stops)
        if len(values) == self.steps + count:
            values = np.delete(values, stops + np.arange(count))
        elif len(values) in (1, count):
            values = np.repeat(np.broadcast_to(values, count), np.diff(stops, prepend=0))
        return np.split(values, stops[:-1]) if len(values) == self.steps else []

    def misfit(self, role: Role, wanted: str) -> Unreadable:
        return Unreadable(
            f"{self.labels[role]} has shape {self.columns[role].shape}, and needs {wanted}. "
            f"Choose another key with demos.fields.{role}=KEY, or none with []."
        )

    def _flatten_scalars(self) -> None:
        for role in [role for role in self.columns if role not in VECTORS]:
            values = self.columns[role]
            if values.dtype.names is None and values.size == len(values):
                has_gaps = role in FLAGS and values.dtype.kind == "f"
                self.columns[role] = (np.nan_to_num(values) if has_gaps else values).reshape(-1)
            elif role in ("rewards", *FLAGS):
                raise self.misfit(role, "one number a step")
            else:
                self.ignored.append(self.labels[role])
                del self.columns[role]

    def _read_continues_as_dones(self) -> None:
        mask = self.columns.pop("continues", None)
        fits = mask is not None and len(self.observations) - len(mask) in (0, 1)
        if mask is None or not fits or "dones" in self.columns:
            return
        if np.isin(mask, (0, 1)).all() and 2 * mask.sum() > len(mask):
            self.columns["dones"] = mask == 0
            self.labels["dones"] = f"where {self.labels['continues']} is 0"

    def _count_steps(self) -> int:
        lengths, rows = {role: len(v) for role, v in self.columns.items()}, len(self.observations)
        fewer = [lengths[r] for r in ("rewards", *FLAGS) if rows / 2 <= lengths.get(r, -1) < rows]
        return lengths.get("actions", lengths.get("next_observations", max(fewer, default=rows)))

    def _select(self, rows: np.ndarray, spared: Role | None = None) -> None:
        for role, values in self.columns.items():
            if len(values) == self.steps and role != spared:
                self.columns[role] = values[rows]

    def _sort_rows(self) -> None:
        """Episodes that were recorded side by side, or rows that a spreadsheet reordered."""
        ids, counter = self.per_step("episode_ids"), self.per_step("step_numbers")
        if ids is None or len(self.observations) != self.steps:
            return
        same = ids[1:] == ids[:-1]
        scattered = np.count_nonzero(~same) + 1 > len(np.unique(ids))
        if counter is None:
            order, needed = np.argsort(ids, kind="stable"), scattered and same.mean() < 0.5
        elif needed := scattered or (counter[1:] < counter[:-1])[same].any():
            order = np.lexsort((counter, ids))
            pairs = np.column_stack([ids, counter])[order]
            needed = (pairs[1:] != pairs[:-1]).any(axis=1).all()  # Else ids are used again.
        if needed:
            self.note("rows sorted into episodes")
            self._select(order)

    def _final_rows(self) -> np.ndarray | None:
        """Those that hold only an episode's last observation. Tables leave their action empty."""
        actions = self.per_step("actions")
        if actions is None or actions.dtype.names or not actions.size:
            return None
        if "next_observations" in self.columns or len(self.observations) != self.steps:
            return None
        rows, last = actions.reshape(self.steps, -1), self.per_step("dones")
        if last is not None and self.labels["dones"] == "is_last":  # RLDS, whose action there is 0.
            return last != 0 if last[-1] and not rows[last != 0].any() else None
        return np.isnan(rows).all(axis=1) if np.isnan(rows[-1]).all() else None

    def _remove_final_rows(self) -> np.ndarray:
        final, ids, none = self._final_rows(), self.per_step("episode_ids"), np.zeros(0, int)
        if final is None or final[0] or (final[1:] & final[:-1]).any():
            return none
        if ids is not None and not np.array_equal(final[:-1], ids[1:] != ids[:-1]):
            return none
        for role in FLAGS:  # They may stand in either of the last two rows.
            if (flags := self.per_step(role)) is not None:
                self.columns[role] = (flags != 0) | np.append((flags[1:] != 0) & final[1:], False)
        self._select(~final, spared="observations")
        self.steps -= len(rows := np.flatnonzero(final))
        return rows - np.arange(len(rows))

    def _check_shapes(self) -> None:
        if "rewards" in self.columns and len(self.columns["rewards"]) == 1 != self.steps:
            self.note(f"{self.labels['rewards']} is not a reward of each step")
            self.ignored.append(self.labels["rewards"])
            del self.columns["rewards"]
        for role in OF_EVERY_STEP:
            if role in self.columns and self.per_step(role) is None:
                raise self.misfit(role, f"{self.steps} rows, one a step")
        following = self.columns.get("next_observations", self.observations)
        if row_type(following) != row_type(self.observations):
            raise self.misfit("next_observations", f"the observations' {self.observations.shape}")


def row_type(values: np.ndarray | None) -> object:
    """Equal for arrays that can be joined."""
    return None if values is None else (values.shape[1:], values.dtype.names and values.dtype)
