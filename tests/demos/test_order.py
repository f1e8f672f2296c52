"""A nested observation is kept by name, and remembers the order that its file gave."""

import json
import pickle
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from imitation.data.nested import as_rows
from imitation.demos.keys import DemoKeys
from imitation.demos.reading import read_recording

NAMES = ("x", "x_dot", "theta", "theta_dot")
STATES = np.arange(48, dtype=np.float32).reshape(12, 4)
STEPS = [{"obs": dict(zip(NAMES, row, strict=True)), "action": 1} for row in STATES.tolist()]


def write_json_lines(path):
    path.write_text("\n".join(map(json.dumps, STEPS)))


def write_pickle(path):
    path.write_bytes(pickle.dumps(STEPS))


def write_parquet(path):
    pq.write_table(pa.Table.from_pylist(STEPS), path)


def write_npz(path):
    with path.open("wb") as file:
        np.savez(file, obs=STATES.view([(name, "f4") for name in NAMES])[:, 0], action=np.ones(12))


@pytest.mark.parametrize("write", [write_json_lines, write_pickle, write_parquet, write_npz])
def test_a_file_gives_its_order_of_parts(write):
    write(path := Path("demos"))
    recording = read_recording(path, DemoKeys())
    observations = recording.episodes[0].observations
    assert observations.dtype.names == ("theta", "theta_dot", "x", "x_dot")
    assert recording.file_order == [2, 3, 0, 1]
    assert np.array_equal(as_rows(observations)[:, recording.file_order], STATES)


def test_the_order_counts_numbers_at_any_depth_and_follows_dropped_columns():
    parts = {"goal": STATES[:, :1], "arm": {"speed": STATES[:, 1:3], "place": STATES[:, 3]}}
    data = {"obs": parts, "action": np.ones(12)}
    assert read_recording(data, DemoKeys()).file_order == [3, 1, 2, 0]
    assert read_recording(data, DemoKeys(drop_columns=[1])).file_order == [2, 1, 0]


def test_there_is_no_second_order_for_sorted_parts_or_a_tables_columns():
    data = {"obs": {"a": STATES, "b": STATES}, "action": np.ones(12)}
    assert read_recording(data, DemoKeys()).file_order == []
    Path("log.csv").write_text("obs_x,obs_theta,action\n1,2,0\n3,4,1\n")
    recording = read_recording(Path("log.csv"), DemoKeys())
    assert recording.file_order == []
    assert recording.episodes[0].observations.tolist() == [[1, 2], [3, 4]]
