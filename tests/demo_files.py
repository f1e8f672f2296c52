"""Random episodes, in every layout and every container."""

import csv
import gzip
import io
import json
import pickle
import warnings
import zipfile
from collections import namedtuple
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import h5py
import joblib
import minari
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch

from imitation.demos.episodes import Episode

Step = namedtuple("Step", "state action reward next_state done")


def random_episodes(seed, discrete=None):
    rng = np.random.default_rng(seed)
    size, action_size = rng.integers(3, 14), rng.integers(1, 3)
    discrete = seed % 2 if discrete is None else discrete
    episodes = []
    for length in rng.integers(4, 12, rng.integers(2, 13)):
        states = rng.normal(size=(length + 1, size)).astype(np.float32)
        actions = rng.uniform(-1, 1, (length, action_size)).astype(np.float32)
        actions = rng.integers(0, 3, length) if discrete else actions
        rewards = rng.normal(size=length).astype(np.float32)
        episodes.append(Episode(states[:-1], actions, rewards, states[1:], bool(rng.integers(2))))
    return episodes


def without_last(episodes):
    return [replace(e, next_observations=e.observations[1:]) for e in episodes]


def joined(episodes, name):
    return np.concatenate([getattr(episode, name) for episode in episodes])


def states_of(episode):
    return np.concatenate([episode.observations, episode.next_observations[-1:]])


def last_step(episode, value=True):
    return (np.arange(len(episode)) == len(episode) - 1) & value


def flags(episodes, value=lambda episode: True):
    return np.concatenate([last_step(episode, value(episode)) for episode in episodes])


def lengths_of(episodes):
    return np.array([len(episode) for episode in episodes])


def padded(arrays, fill=0):
    longest = max(map(len, arrays))
    widths = [[(0, longest - len(a))] + [(0, 0)] * (a.ndim - 1) for a in arrays]
    return np.stack(
        [np.pad(a, w, constant_values=fill) for a, w in zip(arrays, widths, strict=True)]
    )


def flat(episodes, observations, actions, rewards, **others):
    names = {observations: "observations", actions: "actions", rewards: "rewards"}
    return {key: joined(episodes, name) for key, name in names.items()} | others


def d4rl(episodes):
    return flat(
        *(episodes, "observations", "actions", "rewards"),
        next_observations=joined(episodes, "next_observations"),
        terminals=flags(episodes, lambda e: e.terminated),
        timeouts=flags(episodes, lambda e: not e.terminated),
    )


def episode_column(episodes):
    ids = np.repeat(np.arange(len(episodes)), lengths_of(episodes))
    return flat(episodes, "observation.state", "action", "next.reward", episode_index=ids)


def rlds(episodes):
    """Every field has a row for the last observation."""

    def lengthened(name):
        arrays = (getattr(episode, name) for episode in episodes)
        return np.concatenate([np.concatenate([a, np.zeros_like(a[:1])]) for a in arrays])

    last = np.concatenate([np.arange(len(e) + 1) == len(e) for e in episodes])
    states = np.concatenate([states_of(episode) for episode in episodes])
    marks = {"is_first": np.roll(last, 1), "is_last": last}
    return {
        "observation": states,
        "action": lengthened("actions"),
        "reward": lengthened("rewards"),
    } | marks


def old_imitation(episodes):
    return {
        "obs": np.concatenate([states_of(episode) for episode in episodes]),
        "acts": joined(episodes, "actions"),
        "rews": joined(episodes, "rewards"),
        "indices": lengths_of(episodes).cumsum()[:-1],
        "terminal": np.array([episode.terminated for episode in episodes]),
    }


def padded_arrays(episodes, **others):
    names = {"states": "observations", "actions": "actions", "rewards": "rewards"}
    return {
        key: padded([getattr(e, name) for e in episodes]) for key, name in names.items()
    } | others


def episode_dict(episode):
    arrays = {"obs": states_of(episode), "acts": episode.actions, "rews": episode.rewards}
    return arrays | {"terminal": episode.terminated}


def robomimic(episodes):
    def group(e):
        # Its flag stays up while the task is solved, and `states` are the simulator's.
        nested = {"b_vel": e.observations[:, 2:], "a_pos": e.observations[:, :2]}
        dones = (np.arange(len(e)) >= len(e) - 2).astype(int)
        arrays = {"actions": e.actions, "rewards": e.rewards, "states": e.observations + 1}
        return arrays | {"obs": nested, "dones": dones}

    return {"data": {f"demo_{index}": group(episode) for index, episode in enumerate(episodes)}}


def steps_of(episode):
    columns = (episode.observations, episode.actions, episode.rewards, episode.next_observations)
    return list(zip(*columns, last_step(episode), strict=True))


def step_dicts(episode):
    keys = ("obs", "action", "reward", "next_obs", "done")
    return [dict(zip(keys, step, strict=True)) for step in steps_of(episode)]


def all_steps(episodes, make=tuple):
    return [make(step) for episode in episodes for step in steps_of(episode)]


COLUMNAR = {  # Arrays of one length.
    "d4rl": d4rl,
    "done flags": lambda es: flat(es, "obs", "act", "rew", done=flags(es).astype(np.float32)),
    "masks": lambda es: flat(es, "state", "action", "reward", not_done=1.0 - flags(es)),
    "start flags": lambda es: flat(
        es, "obs", "actions", "rewards", episode_starts=np.roll(flags(es), 1)
    ),
    "episode column": episode_column,
    "rlds": rlds,
    "step counter": lambda es: flat(
        es, "s", "a", "r", t=np.concatenate([np.arange(len(e)) for e in es])
    ),
}
ARRAYS = {
    "indices": old_imitation,
    "obs0 and obs1": lambda es: flat(
        es, "obs0", "actions", "rewards", obs1=joined(es, "next_observations"), terminals1=flags(es)
    ),
    "padded on the left": lambda es: {
        key: np.stack([np.roll(row, -len(e), axis=0) for row, e in zip(rows, es, strict=True)])
        for key, rows in padded_arrays(
            es, attention_mask=padded([np.ones(len(e)) for e in es])
        ).items()
    },
    "padded, time first": lambda es: (
        {key: rows.swapaxes(0, 1) for key, rows in padded_arrays(es).items()}
        | {"lengths": lengths_of(es)}
    ),
    "lengths": lambda es: flat(
        es, "expert_obs", "expert_acs", "expert_rews", ep_lens=lengths_of(es)
    ),
    "ends": lambda es: flat(
        es, "Observations", "Actions", "Rewards", episode_ends=lengths_of(es).cumsum()
    ),
    "padded with lengths": lambda es: padded_arrays(es, lengths=lengths_of(es)),
    "padded with a mask": lambda es: padded_arrays(es, mask=padded([np.ones(len(e)) for e in es])),
    "padded with zeros": padded_arrays,
    "padded, T + 1": lambda es: padded_arrays(
        es, states=padded([states_of(e) for e in es], np.nan)
    ),
}
GROUPS = {
    "robomimic": robomimic,
    "a group an episode": lambda es: {f"episode_{i}": episode_dict(e) for i, e in enumerate(es)},
}
ROWS = {  # Lists of mappings with the same keys.
    "episode dicts": lambda es: [episode_dict(episode) for episode in es],
    "step dicts": lambda es: [step for episode in es for step in step_dicts(episode)],
}
LISTS = {
    "ragged fields": lambda es: {
        key: [episode_dict(e)[key] for e in es] for key in episode_dict(es[0])
    },
    "episodes of step dicts": lambda es: [step_dicts(episode) for episode in es],
    "step tuples": all_steps,
    "reward first": lambda es: all_steps(es, lambda s: (s[0], s[2], s[1], *s[3:])),
    "episodes of step tuples": lambda es: [[step[:3] for step in steps_of(e)] for e in es],
    "episode tuples": lambda es: [(states_of(e), e.actions, e.rewards) for e in es],
    "wrapped": lambda es: {"env": "Toy-v0", "seed": 3, "trajectories": ROWS["episode dicts"](es)},
}
OBJECTS = {
    "episode objects": lambda es: [SimpleNamespace(**episode_dict(episode)) for episode in es],
    "named tuples": lambda es: all_steps(es, Step._make),
}
LAYOUTS = COLUMNAR | ARRAYS | GROUPS | ROWS | LISTS | OBJECTS


def mapped(function, tree):
    if isinstance(tree, dict):
        return {key: mapped(function, value) for key, value in tree.items()}
    if type(tree) in (list, tuple):
        return type(tree)(mapped(function, item) for item in tree)
    return function(tree) if isinstance(tree, np.ndarray | np.generic) else tree


def plain(tree):
    return mapped(lambda values: values.tolist(), tree)


def tensors(tree):
    return mapped(lambda values: torch.tensor(np.array(values)), tree)


def write_npz(path, tree, save=np.savez):
    with path.open("wb") as file:
        save(file, **tree)


def write_npy(path, tree):
    holder = np.empty((), object)
    holder[()] = tree
    with path.open("wb") as file:
        np.save(file, holder)


def write_hdf5(path, tree):
    def fill(group, entries):
        for key, value in entries.items():
            fill(group.create_group(key), value) if isinstance(
                value, dict
            ) else group.create_dataset(key, data=value)

    with h5py.File(path, "w") as file:
        fill(file, tree)


def table_of(tree):
    return pa.table(plain(tree)) if isinstance(tree, dict) else pa.Table.from_pylist(plain(tree))


def write_arrow(path, tree, new=pa.ipc.new_file, compression=None):
    table, options = table_of(tree), pa.ipc.IpcWriteOptions(compression=compression)
    with new(str(path), table.schema, options=options) as writer:
        writer.write_table(table, max_chunksize=7)


def scalar_columns(tree):
    columns = {}
    for key, values in tree.items():
        parts = (
            {f"{key}_{i}": part for i, part in enumerate(values.T)}
            if values.ndim > 1
            else {key: values}
        )
        columns |= parts
    return columns


def csv_text(tree, **dialect):
    text, columns = io.StringIO(), scalar_columns(tree)
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(
        [columns, *zip(*columns.values(), strict=True)]
    )
    return text.getvalue()


def write_folder(path, tree):
    path.mkdir()
    (path / "README.md").write_text("Not data.")
    for key, value in tree.items():
        if isinstance(value, dict):
            write_npy(path / f"{key}.npy", value)
        else:
            np.save(path / f"{key}.npy", value)


def write_zip(path, tree):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mine/steps.csv", csv_text(tree))
        archive.writestr("mine/LICENSE", "Not data.")


def pickled(protocol):
    return lambda path, tree: path.write_bytes(pickle.dumps(tree, protocol))


CONTAINERS = {
    "npz": (partial(write_npz, save=np.savez_compressed), COLUMNAR | ARRAYS),
    "npy": (write_npy, LAYOUTS),
    **{f"pickle {protocol}": (pickled(protocol), LAYOUTS) for protocol in (0, 2, 5)},
    "pickled tensors": (lambda path, tree: pickled(4)(path, tensors(tree)), ARRAYS | ROWS),
    "gzip": (lambda path, tree: path.write_bytes(gzip.compress(pickle.dumps(tree))), COLUMNAR),
    "joblib": (lambda path, tree: joblib.dump(tree, path), LAYOUTS),
    "torch": (lambda path, tree: torch.save(tensors(tree), path), LAYOUTS),
    "old torch": (
        lambda path, tree: torch.save(tensors(tree), path, _use_new_zipfile_serialization=False),
        ARRAYS | GROUPS,
    ),
    "hdf5": (write_hdf5, COLUMNAR | ARRAYS | GROUPS),
    "parquet": (
        lambda path, tree: pq.write_table(table_of(tree), path, row_group_size=9),
        COLUMNAR | ROWS,
    ),
    "arrow": (lambda path, tree: write_arrow(path, tree, compression="zstd"), COLUMNAR | ROWS),
    "arrow stream": (
        lambda path, tree: write_arrow(path, tree, pa.ipc.new_stream),
        COLUMNAR | ROWS,
    ),
    "json": (
        lambda path, tree: path.write_text(json.dumps(plain(tree))),
        COLUMNAR | ARRAYS | GROUPS | ROWS | LISTS,
    ),
    "json lines": (
        lambda path, tree: path.write_text("".join(json.dumps(row) + "\n" for row in plain(tree))),
        ROWS,
    ),
    "csv": (lambda path, tree: path.write_text(csv_text(tree)), COLUMNAR),
    "zip": (write_zip, COLUMNAR),
    "folder": (write_folder, COLUMNAR | ARRAYS | GROUPS),
}
"""Each container's writer, and the layouts that it can hold."""


def write_minari(dataset_id, env_id, episodes, storage="hdf5"):
    buffers = [
        minari.data_collector.EpisodeBuffer(
            observations=states_of(episode),
            actions=episode.actions,
            rewards=episode.rewards,
            terminations=last_step(episode, episode.terminated),
            truncations=last_step(episode, not episode.terminated),
        )
        for episode in episodes
    ]
    with warnings.catch_warnings(action="ignore"):  # It asks for an author.
        minari.create_dataset_from_buffers(dataset_id, buffers, env_id, data_format=storage)
