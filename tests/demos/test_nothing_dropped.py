"""No part of a file is dropped or rearranged in silence."""

import json
import pickle
from pathlib import Path

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io

from imitation import ImitationError, load_demos
from imitation.data.nested import as_rows
from imitation.demos.episodes import digest
from imitation.demos.keys import DemoKeys
from imitation.demos.reading import read_recording
from tests.demo_files import write_hdf5, write_npz
from tests.robot_files import ACTIONS, STATES, TOP, WRIST, aloha_folder, robomimic_file
from tests.support import imitate


def waves(steps, *shape, seed=0):
    """Smooth in time, and unrelated otherwise."""
    rng = np.random.default_rng(seed)
    times = np.arange(steps).reshape(-1, *[1] * len(shape)) / 20
    return np.float32(np.sin(times + rng.uniform(0, 6, shape)) + rng.normal(size=shape))


def read(data, cameras=None, **fields):
    data = Path(data) if isinstance(data, str) else data
    return read_recording(data, DemoKeys(fields=fields, cameras=cameras))


def all_of(recording, name="observations"):
    return np.concatenate([getattr(episode, name) for episode in recording.episodes])


def write_lerobot(folder, joints, values, fps=20, tasks=("stack",)):
    """Two episodes of five steps a task. Each joint keeps its value, and its action is minus it."""
    rows = np.tile(np.float32(values), (10 * len(tasks), 1))
    episodes = np.arange(len(rows)) // 5
    columns = {"observation.state": rows.tolist(), "action": (-rows).tolist()}
    columns |= {"episode_index": episodes, "task_index": episodes % len(tasks)}
    for name in ("data/chunk-000", "meta"):
        Path(folder, name).mkdir(parents=True)
    pq.write_table(pa.table(columns), f"{folder}/data/chunk-000/episode_000000.parquet")
    feature = {"dtype": "float32", "shape": [len(joints)], "names": {"motors": joints}}
    features = dict.fromkeys(("observation.state", "action"), feature)
    info = {"codebase_version": "v2.1", "fps": fps, "features": features}
    Path(folder, "meta/info.json").write_text(json.dumps(info))
    lines = [json.dumps({"task_index": n, "task": task}) for n, task in enumerate(tasks)]
    Path(folder, "meta/tasks.jsonl").write_text("\n".join(lines))


@pytest.mark.parametrize(("steps", "joints"), [(80, 6), (20, 29)])
@pytest.mark.parametrize("as_steps", [False, True])
def test_named_arrays_of_one_shape_are_not_envs(steps, joints, as_steps):
    data = {key: waves(steps, joints, seed=n) for n, key in enumerate(("q", "dq", "action"))}
    rows = [{key: values[step] for key, values in data.items()} for step in range(steps)]
    (episode,) = read(rows if as_steps else data, observations=["q", "dq"]).episodes
    assert np.array_equal(episode.observations, np.hstack([data["q"], data["dq"]]))
    assert np.array_equal(episode.actions, data["action"])


@pytest.mark.parametrize("count", [3, 90])
def test_named_scalars_of_several_episodes_are_still_episodes(count):
    data = {key: waves(40, count, seed=n).T for n, key in enumerate(("x", "v", "action"))}
    episodes = [{key: values[n] for key, values in data.items()} for n in range(count)]
    for each in (data, episodes):
        found = read(each, observations=["x", "v"]).episodes
        assert [episode.observations.shape for episode in found] == [(40, 2)] * count


@pytest.mark.parametrize(
    ("keys", "size"), [(["links"], 12), (["links", "turns"], 28), (["q", "links"], 18)]
)
def test_a_clip_s_bodies_are_not_envs(keys, size):
    clip = {"q": waves(70, 6), "links": waves(70, 4, 3), "turns": waves(70, 4, 4)}
    (episode,) = read(clip, observations=keys).episodes
    assert as_rows(episode.observations).shape == (70, size)


def test_lerobot_datasets_are_joined_by_their_joints_names():
    write_lerobot("all/a", ["hip", "knee", "toe"], [1, 2, 3], fps=50)
    write_lerobot("all/b", ["knee", "toe", "hip"], [2, 3, 1], fps=25)
    recording = read("all")
    assert (
        all_of(recording).tolist() == (-all_of(recording, "actions")).tolist() == [[1, 2, 3]] * 20
    )
    assert recording.columns["actions"] == ["action/hip", "action/knee", "action/toe"]
    assert "50 in a" in recording.findings["different_rates"]
    assert "25 in b" in recording.findings["different_rates"]
    assert not read("all/a").findings


def test_lerobot_datasets_with_other_joints_are_refused_unless_the_common_ones_are_chosen():
    write_lerobot("all/a", ["hip", "knee", "toe"], [1, 2, 3])
    write_lerobot("all/b", ["tail", "knee", "hip"], [9, 2, 1])
    with pytest.raises(ImitationError, match=r"tail, knee, hip.*hip, knee, toe.*state/NAME"):
        read("all")
    common = ["observation.state/hip", "observation.state/knee"]
    recording = read("all", observations=common, actions="action/knee")
    assert all_of(recording).tolist() == [[1, 2]] * 20
    assert {"observation.state/toe", "observation.state/tail"} < recording.unused.keys()


def test_tables_with_other_columns_are_refused_unless_chosen_by_number():
    Path("a.csv").write_text("obs_x,obs_y,action\n1,2,0\n1,2,0\n")
    Path("b.csv").write_text("obs_Y,obs_X,action\n2,1,0\n2,1,0\n")
    assert all_of(read("*.csv")).tolist() == [[1, 2]] * 4
    Path("b.csv").write_text("obs_x,obs_z,action\n1,2,0\n1,2,0\n")
    with pytest.raises(ImitationError, match="have obs_z, where earlier ones have obs_y"):
        read("*.csv")
    assert all_of(read("*.csv", observations="0:2")).tolist() == [[1, 2]] * 4


def test_the_task_is_the_last_number_once():
    write_lerobot("robot", ["hip"], [7], tasks=("open", "shut"))
    recording = read("robot")
    assert all_of(recording).tolist() == ([[7, 0]] * 5 + [[7, 1]] * 5) * 2
    assert recording.episodes[1].next_observations.tolist() == [[7, 1]] * 4
    assert "0: open; 1: shut" in (finding := recording.findings["several_tasks"])
    assert "demos.fields.observations=[observation.state,task_index]" in finding
    for tasks in (None, [], "task_index"):
        listed = read("robot", observations=["observation.state", "task_index"], tasks=tasks)
        assert digest(listed.episodes) == digest(recording.episodes)
    assert all_of(read("robot", observations=["task_index", "observation.state"])).shape == (20, 2)
    assert all_of(without := read("robot", tasks=[])).shape == (20, 1) and not without.findings


def test_datasets_that_each_have_a_task_0_are_told_apart_by_its_name():
    for folder, task in {"a": "open", "b": "shut", "c": "open"}.items():
        write_lerobot(f"all/{folder}", ["hip"], [7], tasks=[task])
    assert all_of(read("all"))[::10, 1].tolist() == [0, 1, 0]


@pytest.mark.parametrize("observations", [None, ["obs", "task"]])
def test_tasks_of_text_are_numbered_in_the_order_of_their_names(observations):
    rows = ["0,wipe,1,1", "0,wipe,2,1", "0,,3,", "1,pour,4,1", "1,pour,5,"]
    Path("log.csv").write_text("\n".join(["episode,task,obs,action", *rows]))
    recording = read("log.csv", observations=observations)
    assert all_of(recording).tolist() == [[1, 1], [2, 1], [4, 0]]
    assert all_of(recording, "next_observations").tolist() == [[2, 1], [3, 1], [5, 0]]
    assert recording.columns["tasks"] == ["0: pour", "1: wipe"]


def test_a_task_may_be_given_for_each_file_or_episode():
    obs, actions = np.ones((2, 4, 3)), np.ones((2, 4, 2))
    for n, task in enumerate([8, 3]):
        write_npz(Path(f"{n}.npz"), {"obs": obs[n], "actions": actions[n], "task_id": task})
    stacked = {"obs": obs, "actions": actions, "task_id": [8, 3]}
    flat = {"obs": np.vstack(obs), "actions": np.vstack(actions), "lengths": [4, 4], "task": [8, 3]}
    for data in ("*.npz", stacked, flat):
        assert all_of(read(data))[:, -1].tolist() == [8] * 4 + [3] * 4


@pytest.mark.parametrize("task", [np.full(6, "push"), waves(6), np.eye(6, 3)])
def test_one_task_or_a_goal_adds_nothing(task):
    recording = read({"obs": np.ones((6, 2)), "action": np.ones((6, 1)), "task": task})
    assert all_of(recording).shape == (6, 2) and [*recording.unused] == ["task"]


def test_beside_cameras_the_task_ends_the_state():
    tasks = np.arange(len(STATES)) // 9
    data = {"state": STATES, "top": TOP, "action": ACTIONS, "task": tasks, "episode": tasks}
    write_hdf5(Path("demos"), data)
    recording = read("demos", cameras=True)
    assert np.array_equal(all_of(recording)["state"], np.c_[STATES, tasks])
    assert np.array_equal(all_of(recording)["top"], TOP)
    listed = read("demos", cameras=True, observations=["state", "task"], tasks=[])
    assert digest(listed.episodes) == digest(recording.episodes)


def test_check_lists_every_key_that_it_did_not_use(capsys):
    with h5py.File(path := robomimic_file(), "r+") as file:
        file["data/demo_1/extras/wrist/force"] = np.ones(5)
    keys = [f"demos.path={path}", "demos.cameras=[agentview_image]"]
    assert imitate("check", *keys, "format=json") == 0
    unused = json.loads(capsys.readouterr().out)["unused"]
    cameras = [f"{group}/robot0_eye_in_hand_image" for group in ("obs", "next_obs")]
    assert set(unused) == {"states", "extras/wrist/force", "mask/train", *cameras}
    assert imitate("check", *keys) == 0
    assert ", ".join(unused) in " ".join(capsys.readouterr().out.split())


def test_unused_keys_of_steps_and_tables():
    step = {"obs": {"q": [1.0, 2.0], "mission": "go"}, "action": 1, "info": {"lives": 3}}
    assert {*read({"seed": 1, "steps": [step] * 9}).unused} == {"seed", "obs/mission", "info/lives"}
    Path("log.csv").write_text("obs_0,obs_1,action,force,empty\n1,2,3,4,\n1,2,3,4,\n")
    assert [*read("log.csv").unused] == ["force", "empty"]


def test_a_mobile_base_s_action_is_joined():
    recording = read(folder := aloha_folder(mobile=True))
    assert np.array_equal(all_of(recording, "actions"), np.hstack([ACTIONS, STATES]))
    assert "action, base_action" in recording.findings["joined_actions"]
    arms = read(folder, actions="action")
    assert np.array_equal(all_of(arms, "actions"), ACTIONS) and "base_action" in arms.unused


def test_a_key_that_may_be_an_action_is_refused_and_another_version_is_not():
    data = {"obs": STATES, "action": ACTIONS, "prev_action": ACTIONS, "action_log_prob": STATES}
    assert np.array_equal(all_of(read(data), "actions"), ACTIONS)
    data["valve_action"] = STATES[:, 0]
    with pytest.raises(ImitationError, match=r"demos\.fields\.actions=\[action,valve_action\]"):
        read(data)
    assert all_of(read(data, actions=["action", "valve_action"]), "actions").shape == (18, 3)


def test_the_cameras_of_step_dicts():
    rows = zip(STATES, ACTIONS, TOP, WRIST, strict=True)
    steps = [{"state": s, "action": a, "top": t, "views": {"wrist": w}} for s, a, t, w in rows]
    Path("steps").write_bytes(pickle.dumps(steps))
    seen = all_of(read("steps", cameras=True))
    assert np.array_equal(seen["top"], TOP) and np.array_equal(seen["views"]["wrist"], WRIST)
    fewer = read("steps", cameras=["top"])
    assert all_of(fewer).dtype.names == ("state", "top") and [*fewer.unused] == ["views/wrist"]


@pytest.mark.parametrize("sizes", [{"obs": 9}, {"obs": 9, "u": 9}, {"obs": 9, "u": 8}])
def test_matlab_s_time_may_be_last_whatever_the_sizes(sizes):
    scipy.io.savemat("log.mat", {key: waves(40, size).T for key, size in sizes.items()})
    assert np.array_equal(all_of(read("log.mat")), waves(40, 9))


def test_matlab_s_time_is_not_always_the_longer_axis():
    scipy.io.savemat("wide.mat", {"obs": waves(20, 45)})
    assert np.array_equal(all_of(read("wide.mat")), waves(20, 45))
    cell = np.empty(2, object)
    cell[0], cell[1] = waves(5, 9).T, waves(7, 9).T
    scipy.io.savemat("cell.mat", {"obs": cell})
    assert [e.observations.shape for e in load_demos("cell.mat")] == [(5, 9), (7, 9)]
