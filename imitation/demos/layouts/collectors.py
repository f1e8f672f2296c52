"""Undoes what collectors such as DI-engine's do to steps, which only next observations reveal.

They write a piece of each env's episode in turn, with no id. For n-step learning, a row has the
next n rewards, and the observation and the flag of n steps later, or else of its piece's end.
"""

from collections import defaultdict, deque
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from imitation.data.nested import as_rows
from imitation.demos.columns.names import FLAGS, MARKS
from imitation.demos.episodes import Note
from imitation.demos.layouts.stretch import Columns, row_type
from imitation.demos.readers.source import Node

BYTES_A_BLOCK = 2**20
PIECES_TRIED = 2**14  # A shuffled file has as many pieces as rows, so the first few decide.


def untangled(columns: Columns, holder: Mapping[str, Node], note: Note) -> Columns:
    """Single steps in the order of their episodes."""
    states, reached = columns["observations"], columns.get("next_observations")
    steps = len(states)
    if reached is None or steps < 2 or columns.keys() & MARKS or "format_version" in holder:
        return columns
    if row_type(states) != row_type(reached) or any(len(v) != steps for v in columns.values()):
        return columns
    if any(columns[role].size != steps for role in FLAGS if role in columns):
        return columns
    follows = _same(reached[:-1], states[1:])
    if single := _as_single_steps(columns, follows, note):
        columns, reached = single, single["next_observations"]
        follows = _same(reached[:-1], states[1:])
    ended = np.zeros(steps, bool)
    for role in columns.keys() & FLAGS:
        ended |= np.nan_to_num(columns[role].ravel()) != 0
    if (follows | ended[:-1]).all():
        return columns

    lasts = np.append(np.flatnonzero(~follows | ended[:-1]), steps - 1)
    for count in (PIECES_TRIED, len(lasts)):
        owners, in_turn = _owners(columns, lasts[:count], ended)
        if not (in_turn or "collect_iter" in holder):  # A key of DI-engine's.
            return columns
    note("the interleaved steps of several envs, joined into episodes")
    # Finished episodes come first, so that demos.episodes takes whole ones.
    unfinished = ~np.isin(owners, owners[ended[lasts]])
    ids = np.repeat(owners + len(owners) * unfinished, np.diff(lasts, prepend=-1))
    order = np.argsort(ids, kind="stable")
    return {role: values[order] for role, values in columns.items()} | {"episode_ids": ids[order]}


def _owners(columns: Columns, lasts: np.ndarray, ended: np.ndarray) -> tuple[np.ndarray, bool]:
    """Each piece's episode, and whether many pieces go on later in the file, and none earlier."""
    waiting: dict[int, deque[int]] = defaultdict(deque)
    owners, beginnings = [], set()
    states, reached = columns["observations"], columns["next_observations"]
    for piece, (before, last) in enumerate(pairwise([-1, *lasts.tolist()])):
        beginnings.add(beginning := hash(as_rows(states[before + 1 : before + 2]).tobytes()))
        queue = waiting.get(beginning)
        owners.append(queue.popleft() if queue else piece)
        if not queue:
            waiting.pop(beginning, None)
        if not ended[last]:
            waiting[hash(as_rows(reached[last : last + 1]).tobytes())].append(owners[-1])
    joints, loose_ends = len(owners) - len(set(owners)), sum(map(len, waiting.values()))
    return np.array(owners), 2 * joints >= max(1, loose_ends) and beginnings.isdisjoint(waiting)


def _as_single_steps(columns: Columns, follows: np.ndarray, note: Note) -> Columns | None:
    """None unless the rows are n-step transitions."""
    states, reached = columns["observations"], columns["next_observations"]
    rewards = columns.get("rewards", np.zeros(len(states)))
    listed = rewards.ndim == 2 and rewards.shape[1] > 1
    if not listed and follows.mean() > 0.5:
        return None
    shared = _same(reached[:-1], reached[1:])  # As by a piece's last n rows.
    runs = np.diff(np.flatnonzero(np.r_[True, ~shared, True]))
    n = rewards.shape[1] if listed else int(runs.max())
    ahead = _same(reached[:-n], states[n:])
    # Whether the following row is of the same piece. The file may stop before a piece does.
    inner = np.r_[ahead, np.r_[True, ~shared][-n:] & ahead.any()] | np.r_[shared, False]
    if listed:
        later = np.count_nonzero(rewards[:, 1:], axis=1) > 0
        inner[:-1] &= (rewards[:-1, 1:] == rewards[1:, :-1]).all(axis=1)
        inner &= later.any() or shared.any()  # Else each piece is one step.
        if (later & ~inner)[:-1].any():
            return None
    elif inner.mean() < 0.5 or ahead.sum() < 8 or _same(states[:-1], states[1:]).mean() > 0.1:
        return None  # Among a few discrete states, some agree by chance.
    complete = runs[-1] >= n or (listed and not later[-1] and (rewards[-1, 0] or not inner.any()))
    inner[-1] = not complete

    note(f"{n}-step transitions, read as single steps")
    single: Columns = {"next_observations": np.array(reached)}
    single["next_observations"][:-1][inner[:-1]] = states[1:][inner[:-1]]
    single["has_next_observation"] = np.append(np.ones_like(shared), complete)
    single |= {role: columns[role].ravel() * ~inner for role in FLAGS if role in columns}
    if listed:
        single["rewards"] = rewards[:, 0]
    elif "rewards" in columns:
        note("rewards left out, since each is a sum over several steps")
    return {role: values for role, values in columns.items() if role != "rewards"} | single


def _same(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each row. One of the two may have been saved with more digits."""
    same = np.zeros(len(first), bool)
    size = max(1, BYTES_A_BLOCK // max(1, first[:1].nbytes))
    for start in range(0, len(first), size):
        left, right = (np.asarray(each[start : start + size]) for each in (first, second))
        if left.dtype != right.dtype:
            left, right = as_rows(left), as_rows(right)
        equal = (left == right) | ((left != left) & (right != right))  # Or both are NaN.
        same[start : start + size] = equal.reshape(len(left), -1).all(axis=1)
    return same
