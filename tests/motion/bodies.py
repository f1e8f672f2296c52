"""A small quadruped, and a clip of it that trots along a curve."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from imitation.demos.keys import DemoKeys
from imitation.motion import robot_environment

LEGS = {"fl": "0.2 0.1", "fr": "0.2 -0.1", "rl": "-0.2 0.1", "rr": "-0.2 -0.1"}
JOINTS = [f"{leg}_{part}" for leg in LEGS for part in ("hip", "knee")]
ROOT_JOINTS = ["x", "y", "z", "roll", "pitch", "yaw"]
FREE = '<freejoint name="root"/>'
SLIDES = "".join(
    f'<joint name="{name}" type="{"hinge" if index > 2 else "slide"}" axis="{axis}" damping="0" '
    'armature="0" limited="false"/>'
    for index, (name, axis) in enumerate(
        zip(ROOT_JOINTS, ["1 0 0", "0 1 0", "0 0 1"] * 2, strict=True)
    )
)
MOTOR = '<motor joint="{}" gear="30" ctrlrange="-1 1"/>'
SERVO = '<position joint="{}" kp="45" kv="2" forcerange="-20 20"/>'
FPS, PERIOD, SPEED, HEIGHT = 100, 0.6, 0.5, 0.4


def model(root=FREE, actuator=MOTOR, path="dog.xml"):
    """It has no floor, and its actuators stand in another order than its joints."""
    legs = "".join(
        f'<body name="{leg}" pos="{place} 0"><joint name="{leg}_hip"/><geom/>'
        f'<body pos="0 0 -0.18"><joint name="{leg}_knee"/><geom/></body></body>'
        for leg, place in LEGS.items()
    )
    Path(path).write_text(f"""<mujoco><compiler angle="radian"/><option timestep="0.005"/>
      <default><joint axis="0 1 0" range="-1.6 1.6" damping="0.1" armature="0.01"/>
        <geom type="capsule" size="0.02" fromto="0 0 0 0 0 -0.18" conaffinity="0"/></default>
      <worldbody><body name="trunk" pos="0 0 {HEIGHT}">{root}
        <geom fromto="-0.2 0 0 0.2 0 0" size="0.06"/>{legs}</body></worldbody>
      <actuator>{"".join(map(actuator.format, JOINTS[::-1]))}</actuator></mujoco>""")
    return path


def trot(seconds=1.2, fps=FPS, speed=SPEED):
    """The root's positions and rotations, and the joints' angles."""
    time = np.arange(round(seconds * fps) + 1) / fps
    phases = 2 * np.pi * time[:, None] / PERIOD + np.pi * np.array([0, 1, 1, 0])
    hips, knees = 0.5 - 0.25 * np.cos(phases), -1.0 - 0.2 * np.sin(phases)
    heading = 0.7 + 0.3 * time
    path = speed / 0.3 * np.c_[np.sin(heading), -np.cos(heading)]
    leans = np.c_[heading, 0.05 + 0 * time, 0.03 * np.sin(phases[:, 0])]
    angles = np.stack([hips, knees], axis=2).reshape(len(time), -1)
    return np.c_[path, 0.33 + 0 * time], Rotation.from_euler("ZYX", leans), angles


def clip(path="trot.npz", **keys):
    positions, rotations, angles = trot(**keys)
    np.savez(path, fps=FPS, root_pos=positions, root_rot=rotations.as_quat(), dof_pos=angles)
    return path


def environment(path=None, fps=None, **keys):
    keys["model"] = keys.get("model") or model()
    return robot_environment(DemoKeys(path=Path(path or clip()), fps=fps), **keys)


def overrides():
    return ["env=robot", f"env.model={model()}", f"demos.path={clip()}"]
