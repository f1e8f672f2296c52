"""Every container and layout gives back the same episodes."""

import json
import pickle
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import joblib
import numpy as np
import pyarrow as pa
import pytest
from pytest import approx

from imitation import ImitationError, load_demos
from imitation.demos.episodes import digest, mean_return
from imitation.demos.keys import DemoKeys
from imitation.demos.selection import BUNDLED, open_demos
from tests.demo_files import (
    CONTAINERS,
    LAYOUTS,
    csv_text,
    d4rl,
    episode_dict,
    flags,
    joined,
    pickled,
    plain,
    random_episodes,
    states_of,
    write_hdf5,
    write_npz,
)


def read(tree, **keys):
    pickled(4)(Path("demos"), tree)
    return load_demos("demos", **keys)


@pytest.mark.parametrize("container", CONTAINERS)
def test_random_episodes_come_back(tmp_path, container):
    write, layouts = CONTAINERS[container]
    for layout in layouts:
        for seed in range(4):
            episodes, path = random_episodes(seed), tmp_path / f"{layout}{seed}.wrong"
            write(path, LAYOUTS[layout](episodes))
            loaded = load_demos(path)
            assert digest(loaded) == digest(episodes), (layout, seed)
            assert mean_return(loaded) == approx(mean_return(episodes), abs=1e-5), (layout, seed)
            for own, back in zip(episodes, loaded, strict=True):  # Nothing is invented.
                if not back.observations.dtype.names:
                    assert np.allclose(
                        back.next_observations, own.next_observations[: back.num_transitions]
                    )


@pytest.mark.parametrize("layout", ["d4rl", "indices", "episode dicts", "ragged fields"])
def test_endings_and_last_observations_are_kept(layout):
    episodes = random_episodes(5)
    loaded = read(LAYOUTS[layout](episodes))
    assert [(e.terminated, e.num_transitions) for e in loaded] == [
        (e.terminated, len(e)) for e in episodes
    ]


def test_one_file_an_episode_by_folder_or_pattern():
    episodes = random_episodes(0) * 3
    Path("logs").mkdir()
    for index, episode in enumerate(episodes):
        tree = {"obs": episode.observations, "action": episode.actions}
        Path(f"logs/run{index}.csv").write_text(csv_text(tree))
    assert len(episodes) > 10
    assert digest(load_demos("logs")) == digest(load_demos("logs/run*.csv")) == digest(episodes)
    Path("logs/run3.csv").write_bytes(b"\0\1\2")
    with pytest.raises(ImitationError, match=r"run3\.csv"):
        load_demos("logs")


def test_one_file_a_field_and_an_episode():
    episodes = random_episodes(2)
    Path("logs").mkdir()
    for index, episode in enumerate(episodes):
        np.save(f"logs/obs_{index}.npy", episode.observations)
        np.save(f"logs/actions_{index}.npy", episode.actions)
    assert digest(load_demos("logs")) == digest(episodes)


def test_objects_appended_to_one_file():
    episodes = random_episodes(1)
    Path("log").write_bytes(b"".join(pickle.dumps(episode_dict(e)) for e in episodes))
    assert digest(load_demos("log")) == digest(episodes)


def test_a_hugging_face_folder_under_any_name():
    episodes, folder = random_episodes(3), Path("rollouts.npz")
    folder.mkdir()
    rows = [plain(episode_dict(e)) | {"infos": ["{}"] * len(e)} for e in episodes]
    names = [f"data-0000{shard}-of-00002.arrow" for shard in (0, 1)]
    for name, shard in zip(names, (rows[:1], rows[1:]), strict=True):
        table = pa.Table.from_pylist(shard)
        with pa.ipc.new_stream(str(folder / name), table.schema) as writer:
            writer.write_table(table)
    (folder / "state.json").write_text(
        json.dumps({"_data_files": [{"filename": n} for n in names]})
    )
    (folder / "dataset_info.json").write_text("{}")
    assert digest(load_demos(folder)) == digest(episodes)


def test_a_ring_buffer_gives_its_filled_rows_oldest_first():
    episodes = random_episodes(0)
    columns = {"obs": joined(episodes, "observations"), "act": joined(episodes, "actions")}
    columns["done"], size = flags(episodes), sum(map(len, episodes))
    spare = {
        key: np.concatenate([values, np.zeros_like(values)]) for key, values in columns.items()
    }
    wrapped = {key: np.roll(values, 5, axis=0) for key, values in columns.items()}
    for meta, index in ((spare, size), (wrapped, 5)):  # As tianshou saves them.
        assert digest(read({"_meta": meta, "_size": size, "_index": index})) == digest(episodes)


def test_a_stable_baselines3_buffer_has_an_axis_of_envs():
    episodes = random_episodes(0)
    own, size = d4rl(episodes), sum(map(len, episodes))
    own["dones"] = own.pop("terminals") | own["timeouts"]
    arrays = {key: np.stack([np.concatenate([v, v * 0])] * 2, axis=1) for key, v in own.items()}
    loaded = read(SimpleNamespace(**arrays, pos=size, full=False, buffer_size=2 * size, n_envs=2))
    assert digest(loaded) == digest(episodes * 2)
    assert [e.terminated for e in loaded] == [e.terminated for e in episodes * 2]


def test_rollouts_of_parallel_envs_have_time_first():
    walks = np.random.default_rng(0).normal(size=(3, 40, 2)).cumsum(axis=1)
    walks += 50 * np.arange(3)[:, None, None]
    dones = np.tile(np.arange(40) % 15 == 14, (3, 1))
    tree = {"obs": walks.swapaxes(0, 1), "actions": np.zeros((40, 3), int), "dones": dones.T}
    assert [len(episode) for episode in read(tree)] == [15, 15, 10] * 3
    assert len(read(tree, layout="episodes")) == 40


@pytest.mark.parametrize("shape", [(2, 4), (8, 8, 3), (3, 8, 8)])
def test_matrices_and_images_are_not_taken_for_episodes(shape):
    dtype = np.uint8 if len(shape) == 3 else np.float32
    tree = {
        "obs": np.ones((20, *shape), dtype),
        "actions": np.ones((20, 2)),
        "rewards": np.ones(20),
    }
    assert [episode.observations.shape for episode in read(tree)] == [(20, *shape)]


def test_nested_observations_keep_their_names():
    episodes = random_episodes(0)
    loaded = read(LAYOUTS["robomimic"](episodes))
    assert np.array_equal(loaded[1].observations["a_pos"], episodes[1].observations[:, :2])
    chosen = read(
        LAYOUTS["robomimic"](episodes), fields={"observations": ["obs/b_vel", "obs/a_pos"]}
    )
    assert np.array_equal(chosen[0].observations, np.roll(episodes[0].observations, -2, axis=1))


def test_keys_name_fields_columns_and_boundaries():
    episodes = random_episodes(0)
    states, actions, lengths = (
        joined(episodes, "observations"),
        joined(episodes, "actions"),
        [*map(len, episodes)],
    )
    named = {"q": np.c_[states, states[:, 0]], "tau": actions}
    with pytest.raises(ImitationError, match=r"among q, tau.*demos\.fields\.observations"):
        read(named)
    keys = {"fields": {"observations": "q", "actions": "TAU"}, "episode_length": lengths}
    assert digest(read(named, drop_columns=-1, **keys)) == digest(episodes)

    with pytest.raises(ImitationError, match=r"no names.*demos\.fields\.actions"):
        read(np.c_[states, actions])
    keys["fields"] = {"observations": f"0:{states.shape[1]}", "actions": f"{states.shape[1]}:"}
    assert digest(read(np.c_[states, actions], **keys)) == digest(episodes)


def test_observations_alone(tmp_path):
    episodes = [replace(episode, actions=None) for episode in random_episodes(0)]
    write_hdf5(tmp_path / "a", {str(i): {"obs": e.observations} for i, e in enumerate(episodes)})
    write_npz(
        tmp_path / "b",
        {"obs": np.concatenate([*map(states_of, episodes)]), "done": flags(episodes)},
    )
    assert digest(load_demos("a")) == digest(load_demos("b")) == digest(episodes)
    assert load_demos("a")[0].actions is None


@pytest.mark.parametrize(
    ("change", "keys", "message"),
    [
        ({"actions": lambda values: values[3:]}, {}, "has shape"),
        ({"next_observations": lambda values: values[:, :2]}, {}, "next_observations has shape"),
        ({"terminals": lambda values: values[1:]}, {}, "demos.fields.terminations"),
        ({"actions": lambda values: ["left"] * len(values)}, {}, "does not hold numbers"),
        ({}, {"fields": {"actions": "torque"}}, "torque is not among observations, actions"),
        ({}, {"drop_columns": [99]}, "columns 0 to"),
        ({}, {"episode_length": [3, 4]}, "adds up to 7"),
        ({}, {"drop_episodes": [99]}, "episodes are 0 to"),
        ({}, {"skip_steps": 99}, "No step is left"),
        ({}, {"shift": 1}, "Did you mean demos.shift_actions"),
    ],
)
def test_what_does_not_fit_is_explained(change, keys, message):
    tree = d4rl(random_episodes(0))
    with pytest.raises(ImitationError, match=message):
        read(tree | {key: function(tree[key]) for key, function in change.items()}, **keys)


@pytest.mark.parametrize("rows", [19, 23])
def test_episodes_with_too_few_or_many_observations_are_not_taken_for_steps(rows):
    episode = {"obs": np.ones((rows, 3)), "actions": np.ones((20, 2)), "rewards": np.ones(20)}
    with pytest.raises(ImitationError, match=f"item 0, obs has {rows} rows, for 20 steps"):
        read([episode] * 3)


@pytest.mark.parametrize("env", ["hopper", "cartpole", "pendulum", "halfcheetah"])
def test_expert_episodes_that_start_alike_are_told_from_time(env):
    episodes = load_demos(BUNDLED / f"{env}.npz")[:4]
    tree = {
        key: np.stack([getattr(e, key) for e in episodes], 1) for key in ("observations", "actions")
    }
    assert digest(read(tree)) == digest(episodes)
    steps = [{key: rows[step] for key, rows in tree.items()} for step in range(len(episodes[0]))]
    assert digest(read(steps, layout="parallel")) == digest(episodes)
    findings = open_demos(DemoKeys(path=Path("demos"))).audit.findings
    assert "axes_swapped" in [finding.code for finding in findings]


@pytest.mark.parametrize("counted", [True, False])
def test_shards_of_a_table_may_end_within_an_episode(counted):
    episodes = random_episodes(0)
    tree = LAYOUTS["episode column"](episodes)
    tree |= {"step": np.concatenate([np.arange(len(e)) for e in episodes])} if counted else {}
    for shard, start in enumerate(range(0, len(tree["action"]), 25)):
        write_npz(
            Path(f"shard{shard}"), {key: rows[start : start + 25] for key, rows in tree.items()}
        )
    loaded = load_demos("shard*")
    assert digest(loaded) == digest(episodes)
    assert all(np.array_equal(e.next_observations, e.observations[1:]) for e in loaded)


def test_files_named_like_fields_may_be_episodes():
    episodes = random_episodes(0)
    for index, episode in enumerate(episodes):
        write_npz(Path(f"state_action_{index}.npz"), episode_dict(episode))
    assert digest(load_demos("*.npz")) == digest(episodes)


def test_tables_as_pandas_writes_them_in_json():
    episodes = random_episodes(0)
    columns = plain(LAYOUTS["episode column"](episodes))
    rows = list(zip(*columns.values(), strict=True))
    for tree in (
        {name: dict(enumerate(column)) for name, column in columns.items()},
        {index: dict(zip(columns, row, strict=True)) for index, row in enumerate(rows)},
        {"columns": list(columns), "index": list(range(len(rows))), "data": rows},
    ):
        Path("table").write_text(json.dumps(tree))
        assert digest(load_demos("table")) == digest(episodes)


def test_tuples_of_discrete_states():
    first, second = read([(3, 1, 0.0, 7, False), (7, 2, 1.0, 8, True), (0, 1, 0.0, 4, False)])
    assert (first.actions.tolist(), first.next_observations.tolist()) == ([1, 2], [7, 8])
    assert first.rewards.sum() == 1 and first.terminated and len(second) == 1


def test_named_columns_keep_their_order():
    names = ["obs_pos1", "obs_dist", "obs_pos2", "obs_t"]
    (episode,) = read({name: np.full(5, i) for i, name in enumerate(names)} | {"a_t": np.zeros(5)})
    assert episode.observations[0].tolist() == [0, 1, 2, 3] and episode.actions is not None


@pytest.mark.parametrize("compress", [True, ("zlib", 9), ("bz2", 1), ("lzma", 3)], ids=str)
def test_compressed_joblib_files_are_read(compress):
    joblib.dump(d4rl(episodes := random_episodes(0)), "demos", compress=compress)
    assert digest(load_demos("demos")) == digest(episodes)
