"""The robot libraries' files, their cameras, and frames that stay on disk."""

import gzip
import json
import pickle
import shutil
import tracemalloc
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import pyarrow.parquet as pq
import pytest
import zarr

from imitation import ImitationError, load_demos, load_policy
from imitation.data.nested import as_rows
from imitation.data.on_disk import is_on_disk
from imitation.demos.episodes import digest
from imitation.demos.keys import DemoKeys
from imitation.demos.readers import pictures
from imitation.demos.selection import open_demos
from tests.robot_files import (
    ACTIONS,
    LENGTHS,
    STATES,
    TOP,
    WRIST,
    aloha_folder,
    lerobot_dataset,
    replay_buffer,
    robomimic_file,
)
from tests.support import imitate, summary_of

LEROBOT = [(version, kind) for version in ("v2.1", "v3.0") for kind in ("av1", "h264", "png")]
WRITERS = {
    "zarr": replay_buffer,
    "zipped zarr": partial(replay_buffer, "buffer.zip", 3),
    "robomimic": robomimic_file,
    "ALOHA": aloha_folder,
    "ALOHA's JPEG": partial(aloha_folder, jpeg=True),
    **{" ".join(each): partial(lerobot_dataset, "robot", *each) for each in LEROBOT},
}
LITTLE = 2.5e-4  # Gigabytes: room for the numbers, and not for one camera.
CLONING = ["env=none", "policy=cnn", "agent.updates=3", "agent.batch_size=4", "compile=false"]


def observations(episodes):
    assert [*map(len, episodes)] == LENGTHS
    assert np.concatenate([episode.actions for episode in episodes]) == pytest.approx(ACTIONS)
    return np.concatenate([episode.observations for episode in episodes])


def looks_like(frames, film):
    """Neighbouring frames differ by 12 in one channel."""
    errors = np.abs(frames.astype(float) - film).mean(axis=(1, 2))
    return frames.dtype == np.uint8 and errors.max() < 5


@pytest.mark.parametrize("zarr_format", [2, 3])
@pytest.mark.parametrize("path", ["buffer.zarr", "buffer.zarr.zip"])
def test_a_replay_buffer_s_observation_is_its_state(path, zarr_format):
    assert np.array_equal(observations(load_demos(replay_buffer(path, zarr_format))), STATES)


@pytest.mark.parametrize("pixels", [np.uint8, np.float32])
def test_a_replay_buffer_s_camera(pixels):
    path = replay_buffer(pixels=pixels)
    seen = observations(load_demos(path, cameras=True))
    assert seen.dtype.names == ("img", "state") and seen["img"].dtype == np.uint8
    assert np.array_equal(seen["img"], TOP) and np.array_equal(seen["state"], STATES)
    listed = {"observations": ["keypoint", "img", "state"]}
    seen = observations(load_demos(path, cameras=True, fields=listed))
    assert np.array_equal(seen["state"], np.hstack([STATES + 1, STATES]))
    assert np.array_equal(observations(load_demos(path, fields={"observations": "img"})), TOP)


def test_a_zip_may_hold_the_buffer_in_folders():
    replay_buffer("all/pusht/buffer.zarr")
    assert np.array_equal(observations(load_demos(shutil.make_archive("a", "zip", "all"))), STATES)


class Touch:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


@pytest.mark.parametrize("codec", ["pickle", "imagecodecs_jpegxl"])
def test_a_codec_that_is_unsafe_or_unknown_is_refused_only_where_it_is_needed(codec):
    array = (path := replay_buffer()) / "data/keypoint"
    described = json.loads((array / ".zarray").read_text())
    (array / ".zarray").write_text(json.dumps(described | {"compressor": {"id": codec}}))
    (array / "0.0").write_bytes(pickle.dumps(Touch()))
    assert len(load_demos(path)) == 3
    with pytest.raises(ImitationError, match=f"needs the codec {codec}"):
        load_demos(path, fields={"observations": "keypoint"})
    assert not Path("ran").exists()


@pytest.mark.parametrize("shape", [(10**10, 2), (10**9, 64, 64, 3)])
def test_small_files_that_declare_vast_arrays_are_refused(shape):
    with h5py.File("vast.h5", "w") as file:
        file.create_dataset("obs", shape, np.uint8, chunks=True)
    zarr.open_group("vast.zarr").create_array("obs", shape=shape, dtype=np.uint8)
    for path in ("vast.h5", "vast.zarr"):
        with pytest.raises(ImitationError, match="max_gigabytes"):
            load_demos(path)


def test_robomimic_s_cameras_are_parts_of_its_observations():
    seen = observations(episodes := load_demos(path := robomimic_file()))
    assert np.array_equal(seen["agentview_image"], TOP)
    assert np.array_equal(seen["robot0_eye_in_hand_image"], WRIST)
    assert np.array_equal(episodes[0].next_observations[:-1], seen[1:7])
    assert np.array_equal(observations(load_demos(path, cameras=False)), STATES)
    (first, *_) = load_demos(path, cameras="agentview_image")
    assert first.next_observations.dtype.names == ("agentview_image", "robot0_eef_pos")


@pytest.mark.parametrize("jpeg", [False, True])
def test_aloha_s_episodes(jpeg):
    seen = observations(load_demos(folder := aloha_folder(jpeg=jpeg)))
    assert seen.dtype.names == ("images", "qpos", "qvel")
    assert looks_like(seen["images"]["top"], TOP) and looks_like(seen["images"]["wrist"], WRIST)
    chosen = {"observations": ["observations/qpos", "observations/images"]}
    fewer = observations(load_demos(folder, fields=chosen, cameras=["wrist"]))
    assert np.array_equal(as_rows(fewer), np.hstack([as_rows(seen["images"]["wrist"]), STATES]))
    Path("packed").write_bytes(gzip.compress((folder / "episode_0.hdf5").read_bytes()))
    assert np.array_equal(load_demos("packed")[0].observations, seen[:7])


@pytest.mark.parametrize(("version", "pictures"), LEROBOT)
def test_lerobot_s_cameras_are_read_if_asked_for(version, pictures):
    folder = lerobot_dataset("robot", version, pictures)
    assert np.array_equal(observations(load_demos(folder)), STATES)
    seen = observations(load_demos(folder, cameras=True))
    assert seen.dtype.names == ("images.top", "images.wrist", "state")
    assert looks_like(seen["images.top"], TOP) and looks_like(seen["images.wrist"], WRIST)
    assert np.array_equal(seen["state"], STATES)


def test_a_lerobot_dataset_may_have_only_cameras():
    table = (folder := lerobot_dataset()) / "data/chunk-000/file-000.parquet"
    pq.write_table(pq.read_table(table).drop_columns("observation.state"), table)
    assert looks_like(observations(load_demos(folder, cameras="top")), TOP)


@pytest.mark.parametrize("name", ["wrist", "images.wrist", "observation.images.wrist"])
def test_a_camera_is_chosen_by_its_name_and_the_others_need_not_be_there(name):
    shutil.rmtree((folder := lerobot_dataset()) / "videos/observation.images.top")
    assert load_demos(folder, cameras=[name])[0].observations.dtype.names[:-1] == ("images.wrist",)
    with pytest.raises(ImitationError, match=r"file-000\.mp4: it is missing"):
        load_demos(folder, cameras=True)


def test_faults_of_a_lerobot_dataset_are_named():
    folder = lerobot_dataset(version="v2.1")
    with pytest.raises(ImitationError, match=r"names side, and it has images\.top, images\.wrist"):
        load_demos(folder, cameras=["side"])
    videos = folder / "videos/chunk-000/observation.images.top"
    shutil.copy(videos / "episode_000001.mp4", first := videos / "episode_000000.mp4")
    with pytest.raises(ImitationError, match=r"episode_000000\.mp4: it has no frame at 0\.500 s"):
        load_demos(folder, cameras=True)
    first.write_bytes(first.read_bytes()[:300])
    with pytest.raises(ImitationError, match=r"episode_000000\.mp4: it is damaged"):
        load_demos(folder, cameras=True)
    info = json.loads((folder / "meta/info.json").read_text())
    for change, message in [
        ({"video_path": "../other.mp4"}, "outside the dataset"),
        ({"codebase_version": "v4.0"}, "format v4.0"),
    ]:
        (folder / "meta/info.json").write_text(json.dumps(info | change))
        with pytest.raises(ImitationError, match=message):
            load_demos(folder, cameras=True)


@pytest.mark.parametrize("axis", [1, 3])
def test_frames_are_resized_wherever_their_channels_are(axis):
    data = {"obs": np.moveaxis(TOP, 3, axis), "action": ACTIONS, "reward": STATES[:, 0]}
    (episode,) = load_demos(data, image_size=[16, 20])
    assert looks_like(np.moveaxis(episode.observations, axis, 3), TOP[:, ::4, ::4])


def test_a_real_camera_is_shrunk_and_decoded_once_and_its_policy_takes_either_size(monkeypatch):
    large = TOP.repeat(3, axis=1).repeat(3, axis=2)
    np.savez("large.npz", obs=large, action=ACTIONS, reward=STATES[:, 0])
    plain, sizes = pictures.resized_picture, []
    monkeypatch.setattr(pictures, "resized_picture", lambda x, to: sizes.append(to) or plain(x, to))
    keys = ["env=none", "policy=cnn", "demos.path=large.npz", "agent.updates=3"]
    assert imitate("train", *keys, "hydra.run.dir=run") == 0
    assert sizes == [(99, 124)] * len(large)
    policy = load_policy("run")
    assert np.array_equal(policy.act(large[3]), policy.act(plain(large[3], (99, 124))))
    with pytest.raises(ImitationError, match="has shape"):
        policy.act(large[3, :150])
    assert load_demos("large.npz")[0].observations.shape[1:] == large.shape[1:]


@pytest.mark.parametrize("writer", WRITERS)
def test_frames_on_disk_are_those_in_memory_in_any_order(writer):
    keys = {"path": WRITERS[writer](), "cameras": True}
    held, left = (open_demos(DemoKeys(**keys, max_gigabytes=room)) for room in (None, LITTLE))
    assert (left.digest, left.checksum) == (held.digest, held.checksum)
    assert left.audit.findings == held.audit.findings
    rng = np.random.default_rng(0)
    for ours, theirs in zip(left.episodes, held.episodes, strict=True):
        assert is_on_disk(ours.observations) and not is_on_disk(theirs.observations)
        rows = rng.integers(len(ours), size=20)
        assert np.array_equal(ours.observations[rows], theirs.observations[rows])
        assert np.array_equal(ours.next_observations, theirs.next_observations)


def test_frames_in_memory_are_there_once():
    (first, *_) = load_demos(aloha_folder())
    assert np.shares_memory(first.observations, first.next_observations)


def test_reading_and_auditing_hold_few_frames_at_once():
    with h5py.File("long.h5", "w") as file:
        file.update({"action": np.ones((4000, 2)), "obs/pos": np.ones((4000, 2))})
        size = file.create_dataset("obs/image", data=np.repeat(TOP[:1], 4000, axis=0)).nbytes
    tracemalloc.start()
    open_demos(DemoKeys(path=Path("long.h5"), max_gigabytes=0.001))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < size / 4


def test_a_number_that_is_not_finite_is_found_beside_frames_on_disk():
    with h5py.File((folder := aloha_folder()) / "episode_1.hdf5", "r+") as file:
        file["observations/qpos"][3, 1] = np.nan
    (error,) = open_demos(DemoKeys(path=folder, max_gigabytes=LITTLE)).audit.errors
    assert error.code == "non_finite" and "episode 1, step 3" in error.message


def test_cloning_from_disk_gives_the_same_policy(capsys):
    path = f"demos.path={lerobot_dataset()}"
    for run, room in {"held": "null", "left": LITTLE}.items():
        overrides = [f"demos.max_gigabytes={room}", f"hydra.run.dir={run}"]
        assert imitate("train", path, *CLONING, *overrides) == 0
    seen = {"images.top": TOP[3], "images.wrist": WRIST[3], "state": STATES[3]}
    assert np.array_equal(load_policy("held").act(seen), load_policy("left").act(seen))
    assert summary_of("left")["demos_digest"] == digest(load_demos("robot", cameras=True))
    assert imitate("evaluate", "run=left", path) == 0
    little = ["demos.cameras=true", f"demos.max_gigabytes={LITTLE}"]
    assert imitate("check", path, *little, "plot=plot.png", "out=native.npz") == 0
    assert "pictures left on disk" in " ".join(capsys.readouterr().out.split())
    assert digest(load_demos("native.npz")) == summary_of("left")["demos_digest"]


@pytest.mark.parametrize("gigabytes", [1, LITTLE], ids=["in memory", "on disk"])
def test_check_lists_a_robots_numbers_and_not_its_first_pixels(capsys, gigabytes):
    keys = [f"demos.path={lerobot_dataset()}", f"demos.max_gigabytes={gigabytes}"]
    assert imitate("check", "env=none", "demos.cameras=true", *keys) == 0
    table = capsys.readouterr().out.split("\n\n")[1].splitlines()[2:]
    assert [line.split()[0] for line in table] == ["30720", "30721", "pixels"]
