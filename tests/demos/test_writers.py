"""Files as other programs and plain print() write them."""

import json
import pickle
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io

from imitation import ImitationError, load_demos
from imitation.demos.episodes import digest, mean_return
from imitation.demos.keys import DemoKeys
from imitation.demos.readers import matlab
from imitation.demos.readers.source import Source
from imitation.demos.selection import open_demos
from imitation.jobs.arrays import kept_in
from imitation.runs.folder import RunFolder
from tests.demo_files import (
    LAYOUTS,
    d4rl,
    episode_column,
    episode_dict,
    flags,
    joined,
    plain,
    random_episodes,
    step_dicts,
    tensors,
    write_hdf5,
)

EPISODES = random_episodes(0)


def created(name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return Path(name)


@pytest.mark.parametrize(
    ("media", "column"),
    [
        ("videos/observation.images.top/chunk-000/file-000.mp4", None),
        ("videos/chunk-000/observation.images.top/episode_000000.mp4", None),
        ("images/observation.image/episode_000000/frame_000000.png", None),
        ("videos/observation.image_episode_000000.mp4", {"path": "a.mp4", "timestamp": 0.5}),
        ("README.md", {"bytes": b"\x89PNG", "path": None}),
    ],
)
def test_a_lerobot_folder_s_cameras_are_passed_over(media, column):
    columns = plain(episode_column(EPISODES))
    columns |= {"observation.images.top": [column] * len(columns["action"])} if column else {}
    pq.write_table(pa.table(columns), created("robot/data/chunk-000/file-000.parquet"))
    pq.write_table(pa.table({"task": ["push"]}), created("robot/meta/tasks.parquet"))
    created(f"robot/{media}").write_bytes(bytes(20))
    assert digest(load_demos("robot")) == digest(EPISODES)


PRINTED = {
    "numpy": lambda row: np.array2string(row, precision=12, max_line_width=999),
    "numpy, over several lines": lambda row: np.array2string(row, precision=12, max_line_width=40),
    "a batch of one": lambda row: np.array2string(row[None], precision=12, max_line_width=999),
    "a list": lambda row: str(row.tolist()),
    "a list of numpy's numbers": lambda row: str(list(row)),
}


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("delimiter", [",", "\t", " ", "; "])
@pytest.mark.parametrize("style", PRINTED)
def test_rows_may_begin_with_a_printed_array(style, delimiter, header):
    episodes = random_episodes(1)
    for index, episode in enumerate(episodes):
        rows = [["obs", "action", "reward"]] * header
        rows += [[PRINTED[style](s["obs"]), s["action"], s["reward"]] for s in step_dicts(episode)]
        text = "".join(delimiter.join(map(str, row)) + "\n" for row in rows)
        created(f"logs/episode_{index}.csv").write_text(text)
    fields = {} if header else {"observations": "0:-2", "actions": -2, "rewards": -1}
    loaded = load_demos("logs", fields=fields)
    assert digest(loaded) == digest(episodes)
    assert mean_return(loaded) == pytest.approx(mean_return(episodes))


def json_lines(rows):
    return ["# Recorded on 3 May, with seed 1", "", *(json.dumps(plain(row)) for row in rows)]


@pytest.mark.parametrize("layout", ["step dicts", "episode dicts", "step tuples"])
def test_json_lines_may_have_comments(layout):
    lines = json_lines(LAYOUTS[layout](EPISODES))
    Path("log").write_text("\n".join([*lines[:4], "// paused", *lines[4:], "# done"]))
    assert digest(load_demos("log")) == digest(EPISODES)


@pytest.mark.parametrize("row", [0, 3, 7])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda step: json.dumps(step | {"action": "left"}),
        lambda step: json.dumps(step | {"reward": "n/a"}),
        lambda step: json.dumps(step | {"obs": ["oops", *step["obs"][1:]]}),
        lambda step: json.dumps(step | {"obs": step["obs"][1:]}),
        lambda step: json.dumps(step).replace("false", "False").replace("true", "True"),
    ],
)
def test_a_bad_value_in_json_lines_is_told_by_its_line(spoil, row):
    lines = json_lines(LAYOUTS["step dicts"](EPISODES))
    lines[2 + row] = spoil(json.loads(lines[2 + row]))
    Path("log").write_text("\n".join(lines))
    with pytest.raises(ImitationError, match=rf"line {3 + row}\b"):
        load_demos("log")


def test_a_part_of_an_observation_is_not_dropped_for_one_bad_value():
    steps = [{"obs": {"x": 0.5, "v": 1.5, "task": "push"}, "action": 1} for _ in range(30)]
    assert load_demos(steps)[0].observations.dtype.names == ("v", "x")
    steps[4] = {"obs": {"x": "oops", "v": 1.5, "task": "push"}, "action": 1}
    with pytest.raises(ImitationError, match=r"item 4, a value is not a number"):
        load_demos(steps)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_names_that_differ_only_in_an_accent_stay_apart(encoding):
    Path("log").write_text("episode,obs,action\né,1,2\né,3,4\nè,5,6\n", encoding)
    assert sorted(map(len, load_demos("log"))) == [1, 2]


@pytest.mark.parametrize("sizes", [{}, {"_size": 0, "_insertion_idx": 0}], ids=["0.5", "1.2"])
@pytest.mark.parametrize("spare", [7, 0])
def test_tianshou_s_vector_buffer_in_hdf5_has_a_ring_for_each_env(spare, sizes):
    groups = [EPISODES[:2], EPISODES[2:5]]
    lengths = np.array([sum(map(len, group)) for group in groups])
    offsets, turn = np.array([0, lengths[0] + spare]), 0 if spare else 3

    def ring(values):
        return np.concatenate([np.roll(values, turn, axis=0), np.zeros_like(values[:spare])])

    own = [
        {"obs": joined(g, "observations"), "act": joined(g, "actions"), "done": flags(g)}
        for g in groups
    ]
    meta = {key: np.concatenate([ring(each[key]) for each in own]) for key in own[0]}
    last = offsets + (lengths - 1 + turn) % lengths
    write_hdf5(
        "buffer", {"_meta": meta, "_offset": offsets, "_lengths": lengths, "last_index": last}
    )
    with h5py.File("buffer", "a") as file:  # The members are pickled, and its own size stays 0.
        file["buffers"] = np.frombuffer(pickle.dumps([]), np.byte)
        file.attrs.update(sizes)
    assert digest(load_demos("buffer")) == digest(EPISODES[:5])


def write_with_user_block(size, start, fill):
    with h5py.File("demos", "w", userblock_size=size) as file:
        fill(file)
    with Path("demos").open("r+b") as file:
        file.write(start)


@pytest.mark.parametrize(
    ("size", "start"), [(512, b""), (4096, b'{"by": "me"}'), (2**17, b"1,2\n")]
)
def test_hdf5_may_begin_with_a_user_block(size, start):
    write_with_user_block(size, start, lambda file: file.update(d4rl(EPISODES)))
    assert digest(load_demos("demos")) == digest(EPISODES)


def write_matlab_5(tree):
    def cells(node):
        if isinstance(node, list):
            holder = np.empty(len(node), object)
            holder[:] = [cells(item) for item in node]
            return holder
        return {k: cells(v) for k, v in node.items()} if isinstance(node, dict) else node

    scipy.io.savemat("demos", cells(tree), appendmat=False, do_compression=True)


def write_matlab_73(tree):
    """Matrices are stored transposed, and a cell array as references."""

    def store(group, name, node):
        if isinstance(node, dict):
            inner = group.create_group(name)
            for key, value in node.items():
                store(inner, key, value)
        elif isinstance(node, list):
            held, references = group.file.require_group("#refs#"), []
            for item in node:
                references.append([store(held, str(len(held)), item)])
            group.create_dataset(name, data=references, dtype=h5py.ref_dtype)
        elif isinstance(node, str):
            group[name] = np.array([[ord(letter)] for letter in node], np.uint16)
            group[name].attrs["MATLAB_class"] = np.bytes_("char")
        else:
            group[name] = np.atleast_2d(np.asarray(node, float)).T
        return group[name].ref

    write_with_user_block(
        512, b"MATLAB 7.3 MAT-file", lambda file: [store(file, *each) for each in tree.items()]
    )


@pytest.fixture(scope="module")
def matlab_loader():
    """Each reading would start a process of its own, and import scipy there."""
    with Source(DemoKeys()) as source:
        yield matlab._loader(source)


@pytest.mark.parametrize("write", [write_matlab_5, write_matlab_73])
@pytest.mark.parametrize(
    "layout",
    [
        d4rl,
        lambda es: {key: values.T for key, values in d4rl(es).items()},
        lambda es: {"log": d4rl(es), "robot": "arm"},
        lambda es: {"demos": [episode_dict(episode) for episode in es]},
        LAYOUTS["ragged fields"],
        LAYOUTS["padded with lengths"],
    ],
    ids=["matrices", "time last", "a struct", "cells of structs", "cells", "padded"],
)
def test_matlab_files(monkeypatch, matlab_loader, write, layout):
    monkeypatch.setattr(matlab, "_loader", lambda source: matlab_loader)
    for seed in range(4):
        write(layout(episodes := random_episodes(seed)))
        assert digest(load_demos("demos")) == digest(episodes), seed


def test_a_matlab_array_of_structs():
    rows = [(e.observations, e.actions) for e in EPISODES]
    scipy.io.savemat("demos.mat", {"demos": np.array(rows, [("obs", object), ("u", object)])})
    assert digest(load_demos("demos.mat")) == digest(EPISODES)


@pytest.mark.parametrize("convert", [lambda tree: tree, tensors, plain])
@pytest.mark.parametrize("layout", ["d4rl", "padded with lengths", "episode dicts", "step dicts"])
def test_data_in_memory_is_read_as_a_file_is(layout, convert):
    assert digest(load_demos(convert(LAYOUTS[layout](EPISODES)))) == digest(EPISODES)


def test_episodes_and_objects_in_memory_come_back_whole():
    episodes = [EPISODES[0].without_last_observation(), *EPISODES[1:]]
    for own, back in zip(episodes, load_demos(episodes), strict=True):
        assert all(np.array_equal(value, getattr(back, k)) for k, value in vars(own).items())
    objects = [SimpleNamespace(**episode_dict(episode)) for episode in EPISODES]
    assert digest(load_demos(objects, episodes=2)) == digest(EPISODES[:2])


def test_data_in_memory_is_audited_and_stands_for_the_bundled_file():
    def opened(data):
        with kept_in(RunFolder("run"), data) as path:
            return open_demos(DemoKeys(path=path, bundled="hopper", bundled_episodes=1))

    demos = opened(d4rl(EPISODES))
    assert digest(demos.episodes) == demos.digest == digest(EPISODES)
    broken = [replace(EPISODES[0], rewards=EPISODES[0].rewards * np.nan), *EPISODES[1:]]
    assert [f.code for f in opened(broken).audit.errors] == ["non_finite"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "holds no steps"),
        ({"q": np.ones((5, 2)), "tau": np.ones(5)}, "no observations among q"),
        ([replace(EPISODES[0], actions=EPISODES[0].actions[2:])], "in memory: .* rows"),
        ([EPISODES[0], random_episodes(1)[0]], "in memory: its episodes differ"),
    ],
)
def test_faulty_data_in_memory_is_explained(data, message):
    with pytest.raises(ImitationError, match=message):
        load_demos(data)
