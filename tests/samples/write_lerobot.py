"""Has LeRobot write the datasets of lerobot.tar.xz into the current folder.

Run it with lerobot 0.3.3 for format v2.1, and with 0.4.4 for v3.0. Then pack the six folders.
"""

from functools import partial

import numpy as np
from lerobot.datasets import lerobot_dataset
from lerobot.datasets.video_utils import encode_video_frames

VERSION = lerobot_dataset.CODEBASE_VERSION
CAMERAS = ("observation.images.top", "observation.images.wrist")


def picture(row, camera):
    """The first camera's is red and the second's green, and brighter with each row."""
    pixels = np.zeros((64, 80, 3), np.uint8)
    pixels[..., camera] = 20 + 12 * row
    pixels[:16, :16] = 255 * camera
    return pixels


def write(name, codec):
    vector = {"dtype": "float32", "shape": (2,), "names": None}
    axes = ["height", "width", "channels"]
    camera = {"dtype": "video" if codec else "image", "shape": (64, 80, 3), "names": axes}
    features = {"observation.state": vector, "action": vector} | dict.fromkeys(CAMERAS, camera)
    is_old, options = VERSION == "v2.1", {"use_videos": bool(codec), "video_backend": "pyav"}
    if is_old:
        lerobot_dataset.encode_video_frames = partial(encode_video_frames, vcodec=codec)
    elif codec:
        options["vcodec"] = codec
    create = lerobot_dataset.LeRobotDataset.create
    dataset, row = create("mine/push", 10, features, f"{VERSION}-{name}", **options), 0
    for length in (7, 5, 6):
        for step in range(length):
            frame = {key: picture(row, index) for index, key in enumerate(CAMERAS)}
            frame["observation.state"] = np.float32([row, step])
            frame["action"] = np.float32([row / 10, -step / 10])
            dataset.add_frame(*((frame, "push") if is_old else (frame | {"task": "push"},)))
            row += 1
        dataset.save_episode()
    if not is_old:
        dataset.finalize()


if __name__ == "__main__":
    for name, codec in {"av1": "libsvtav1", "h264": "h264", "png": None}.items():
        write(name, codec)
