"""One small recording with two cameras, in the files of the robot libraries."""

import tarfile
from itertools import pairwise
from pathlib import Path

import cv2
import h5py
import numpy as np
import zarr

LENGTHS = [7, 5, 6]
SPANS = [slice(*bounds) for bounds in pairwise(np.cumsum([0, *LENGTHS]))]
STATES = np.float32([*enumerate(step for length in LENGTHS for step in range(length))])
ACTIONS = STATES * np.float32([0.1, -0.1])


def _film(camera):
    pixels = np.zeros((len(STATES), 64, 80, 3), np.uint8)
    pixels[..., camera] = 20 + 12 * STATES[:, :1, None]
    pixels[:, :16, :16] = 255 * camera
    return pixels


TOP, WRIST = _film(0), _film(1)


def lerobot_dataset(folder="robot", version="v3.0", pictures="av1"):
    """As LeRobot itself wrote it: `version` is v2.1 or v3.0, and `pictures` av1, h264 or png."""
    with tarfile.open(Path(__file__).parent / "samples/lerobot.tar.xz") as archive:
        for member in archive:
            dataset, _, name = member.name.partition("/")
            if member.isfile() and dataset == f"{version}-{pictures}":
                (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(archive.extractfile(member).read())
    return Path(folder)


def replay_buffer(path="buffer.zarr", zarr_format=2, pixels=np.float32):
    """Diffusion Policy's."""
    store = zarr.storage.ZipStore(path, mode="w") if path.endswith(".zip") else path
    root = zarr.open_group(store, mode="w", zarr_format=zarr_format)
    arrays = {"state": STATES, "action": ACTIONS, "img": TOP.astype(pixels), "keypoint": STATES + 1}
    data = root.create_group("data")
    for name, values in arrays.items():
        data.create_array(name, data=values, chunks=(4, *values.shape[1:]))
    root.create_group("meta").create_array("episode_ends", data=np.cumsum(LENGTHS))
    root.store.close()
    return Path(path)


def robomimic_file(path="image.hdf5"):
    with h5py.File(path, "w") as file:
        for number, span in enumerate(SPANS):
            demo, rows = file.create_group(f"data/demo_{number}"), np.r_[span]
            solved = rows >= rows[-2]
            demo.update(actions=ACTIONS[span], states=STATES[span] + 1)
            demo.update(rewards=solved.astype(float), dones=solved.astype(int))
            demo.attrs["num_samples"] = len(rows)
            for group, at in {"obs": rows, "next_obs": (rows + 1).clip(max=rows[-1])}.items():
                demo[f"{group}/robot0_eef_pos"] = STATES[at].astype(float)
                for name, film in {"agentview": TOP, "robot0_eye_in_hand": WRIST}.items():
                    demo.create_dataset(f"{group}/{name}_image", data=film[at], compression="gzip")
        file["mask/train"] = np.array(["demo_0", "demo_1"], "S")
    return Path(path)


def aloha_folder(folder="aloha", jpeg=False, mobile=False):
    Path(folder).mkdir()
    for number, span in enumerate(SPANS):
        films = {"top": TOP[span], "wrist": WRIST[span]}
        with h5py.File(f"{folder}/episode_{number}.hdf5", "w") as file:
            file.attrs.update(sim=False, compress=jpeg)
            file.update({"observations/qpos": STATES[span], "observations/qvel": -STATES[span]})
            file.update(action=ACTIONS[span], **{"base_action": STATES[span]} if mobile else {})
            if jpeg:
                coded = {k: [cv2.imencode(".jpg", f)[1].ravel() for f in films[k]] for k in films}
                file["compress_len"] = sizes = np.array([[*map(len, c)] for c in coded.values()])
                films = {k: [np.pad(c, (0, sizes.max() - len(c))) for c in coded[k]] for k in coded}
            for name, film in films.items():
                file[f"observations/images/{name}"] = np.array(film)
    return Path(folder)
