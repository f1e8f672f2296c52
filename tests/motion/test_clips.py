"""Every layout of a clip gives the same motion, or a message with the key that settles it."""

import json
import pickle
from pathlib import Path

import mujoco
import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from imitation import ImitationError
from imitation.demos.keys import DemoKeys
from imitation.motion import robot_environment
from imitation.motion.robot import Robot
from imitation.motion.rotations import from_rotation_vectors
from tests.motion import bodies
from tests.motion.bodies import FPS, JOINTS, PERIOD, ROOT_JOINTS, SLIDES, SPEED, environment
from tests.support import ROOT, imitate

SHARED = ROOT.parent / "shared" / "demos" / "motion"
POSITIONS, ROTATIONS, ANGLES = bodies.trot()
XYZW, WXYZ = ROTATIONS.as_quat(), ROTATIONS.as_quat(scalar_first=True)
SPEEDS, EULER = np.gradient(ANGLES, axis=0) * FPS, ROTATIONS.as_euler("XYZ")
SIGNS = np.where(np.arange(len(XYZW)) % 3, 1, -1)[:, None]


def npz(**arrays):
    np.savez("clip.npz", **arrays)
    return "clip.npz"


def pickled(**entries):
    Path("clip.pkl").write_bytes(pickle.dumps(entries))
    return "clip.pkl"


def amp(frames):
    entries = {"LoopMode": "Wrap", "FrameDuration": 1 / FPS, "Frames": frames.tolist()}
    Path("clip.txt").write_text(json.dumps(entries))
    return "clip.txt"


def csv(rows, names=()):
    np.savetxt("clip.csv", rows, delimiter=",", header=",".join(names), comments="")
    return "clip.csv"


def an_array_a_joint():
    rows = np.c_[POSITIONS - [0, 0, bodies.HEIGHT], EULER, ANGLES, ANGLES[:, 0]].T
    arrays = dict(zip([*ROOT_JOINTS, *JOINTS, "tail"], rows, strict=True))
    speeds = {f"dq_{name}": np.gradient(row) * FPS for name, row in arrays.items()}
    return npz(**{f"q_{name}": arrays[name] for name in sorted(arrays)}, **speeds)


def breadth_first(order=(0, 2, 4, 6, 1, 3, 5, 7)):
    model = mujoco.MjModel.from_xml_path(bodies.model())
    data, places = mujoco.MjData(model), []
    for data.qpos[:] in np.c_[POSITIONS, WXYZ, ANGLES]:
        mujoco.mj_kinematics(model, data)
        places.append(np.c_[data.xpos, data.xquat][1:])
    places = np.array(places)
    return npz(
        fps=FPS, joint_pos=ANGLES[:, order], body_pos_w=places[..., :3], body_quat_w=places[..., 3:]
    )


def with_dropped_frames():
    rows = np.c_[ANGLES, ROTATIONS.as_euler("xyz"), POSITIONS, np.arange(len(XYZW)) / FPS]
    names = [*(f"{name} (rad)" for name in JOINTS), "roll", "pitch", "yaw", *"xyz", "time (s)"]
    return csv(np.delete(rows, range(61, 119, 2), axis=0), names)


LAYOUTS = {
    "BeyondMimic": breadth_first,
    "CSV with dropped frames": with_dropped_frames,
    "LocoMuJoCo": lambda: npz(
        qpos=np.c_[POSITIONS, WXYZ, ANGLES],
        qvel=np.zeros((len(ANGLES), 14)),
        joint_names=["root", *JOINTS],
        frequency=FPS,
        split_points=[0, len(ANGLES)],
        metadata=np.array({"unread": 1}),
    ),
    "Isaac Lab": lambda: npz(
        fps=FPS,
        dof_names=JOINTS[::-1],
        body_names=["fl", "trunk"],
        dof_positions=ANGLES[:, ::-1],
        dof_velocities=-7 * SPEEDS,
        body_positions=np.stack([0 * POSITIONS, POSITIONS], 1),
        body_rotations=np.stack([XYZW, WXYZ * SIGNS], 1),
    ),
    "Isaac Lab with xyzw": lambda: npz(
        fps=[FPS], joint_pos=ANGLES, body_pos_w=POSITIONS[:, None], body_quat_w=XYZW[:, None]
    ),
    "rate by its speeds": lambda: npz(
        dof_pos=ANGLES, dof_vel=SPEEDS, root_pos=POSITIONS, root_rot=XYZW
    ),
    "GMR, in the air": lambda: pickled(
        fps=FPS,
        root_pos=POSITIONS + np.array([3, 0, 0.5]),
        root_rot=XYZW,
        dof_pos=ANGLES,
        link_body_list=None,
    ),
    "MimicKit": lambda: pickled(
        fps=FPS, loop_mode=1, frames=np.c_[POSITIONS, ROTATIONS.as_rotvec(), ANGLES].tolist()
    ),
    "AMP": lambda: amp(np.c_[POSITIONS, XYZW, ANGLES]),
    "AMP with Euler angles": lambda: amp(np.c_[POSITIONS, EULER, ANGLES, EULER, EULER, ANGLES]),
    "CSV with names": lambda: csv(
        np.c_[np.arange(len(XYZW)) / FPS, POSITIONS, XYZW, ANGLES[:, ::-1]],
        ["time", *(f"root_{axis}" for axis in ("x", "y", "z", "qx", "qy", "qz", "qw"))]
        + [f"{name.upper()}_joint" for name in JOINTS[::-1]],
    ),
}


def states_of(*arguments, **keys):
    return environment(*arguments, **keys).setup.states


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_states(layout):
    assert states_of(LAYOUTS[layout]()) == approx(states_of(), abs=2e-3)


def test_a_column_of_remarks_is_passed_over_and_a_gap_in_the_times_is_named():
    header, *rows = Path(LAYOUTS["CSV with names"]()).read_text().splitlines()
    Path("clip.csv").write_text("\n".join([f"{header},remark", *(f"{row},good" for row in rows)]))
    assert states_of("clip.csv") == approx(states_of(), abs=2e-3)
    Path("clip.csv").write_text("\n".join([header, rows[0][rows[0].index(",") :], *rows[1:]]))
    with pytest.raises(ImitationError, match="time of frame 0"):
        environment("clip.csv")


def test_a_bare_table_needs_only_its_rate_and_degrees_their_key():
    path = csv(np.c_[POSITIONS, WXYZ, np.degrees(ANGLES)])
    (finding,) = environment(path, FPS).setup.findings
    assert finding.severity == "error" and "env.clip_degrees=true" in finding.message
    assert states_of(path, FPS, clip_degrees=True) == approx(states_of(), abs=2e-3)


@pytest.mark.parametrize("write", [an_array_a_joint, bodies.clip])
def test_a_root_of_slides_and_hinges_moves_as_a_free_one(write):
    sliding = bodies.model(SLIDES, path="sliding.xml")
    assert states_of(write(), model=sliding) == approx(states_of(), abs=5e-3)


def test_the_states_are_the_clips_own_with_its_feet_on_the_floor():
    env = environment(loop=False, rate=50)
    at, states, robot = env.setup.layout, env.setup.states, env.setup.robot()
    assert states[:, at.angles] == approx(ANGLES[::2], abs=1e-6)
    assert states[1:-1, at.speeds] == approx(SPEEDS[2:-2:2], abs=0.05)
    assert np.linalg.norm(states[:, at.velocity], axis=1) == approx(SPEED, abs=1e-3)
    assert states[:, at.up] == approx(ROTATIONS[::2].inv().apply([0, 0, 1]), abs=1e-6)
    gaps = [robot.assume(state) or robot.clearances().min() for state in states]
    assert np.quantile(gaps, 0.3) == approx(0, abs=1e-6)


@pytest.mark.parametrize(("seconds", "strides"), [(0.52, 1), (0.6, 1), (0.7, 1), (1.12, 2)])
def test_a_clip_near_whole_strides_loops_at_their_length(seconds, strides):
    setup = environment(bodies.clip(seconds=seconds), rate=50).setup
    (reference,) = setup.references
    assert reference.loops and len(reference.states) == approx(50 * PERIOD * strides, abs=1)
    angles = reference.states[:, setup.layout.angles]
    assert abs(angles - np.roll(angles, 1, axis=0)).max() < 1.2 * abs(SPEEDS).max() / 50


def test_a_move_from_one_pose_to_another_is_played_once():
    path = npz(
        fps=FPS, root_pos=0 * POSITIONS, root_rot=XYZW, dof_pos=np.linspace(0, ANGLES[0], 121)
    )
    env = environment(path, fall_height=1, fall_tilt=3).make()
    env.reset(seed=0, options={"frame": len(env.unwrapped.setup.states) - 3})
    assert [env.step(np.zeros(8))[2:4] for _ in range(2)] == [(False, False), (False, True)]


def test_a_folder_and_takes_are_several_clips():
    Path("clips").mkdir()
    bodies.clip("clips/slow.npz", speed=0.3)
    arrays = {"root_pos": POSITIONS, "root_rot": XYZW, "dof_pos": ANGLES}
    np.savez("clips/takes.npz", fps=FPS, split_points=[0, 61, 121], **arrays)
    setup = environment("clips").setup
    assert [each.name for each in setup.references] == ["slow", "takes, take 0", "takes, take 1"]
    assert setup.keys.speeds == approx([0.3, 0.5], abs=0.01)


def test_three_hinges_of_one_body_make_mimickits_rotation_vector():
    axes = {"a": "0 1 0", "b": "1 0 0", "c": "0 0 1"}
    joints = "".join(f'<joint name="{name}" axis="{axis}"/>' for name, axis in axes.items())
    motors = "".join(f'<motor joint="{name}"/>' for name in axes)
    body = f'<worldbody><body>{joints}<geom size="1"/></body></worldbody>'
    xml = f"<mujoco>{body}<actuator>{motors}</actuator></mujoco>"
    robot, vector = Robot(mujoco.MjModel.from_xml_string(xml)), np.array([[0.3, -0.7, 0.5]])
    robot.data.qpos[:] = from_rotation_vectors(vector, robot.joints, robot)[0]
    robot.sense()
    assert robot.data.xmat[1] == approx(Rotation.from_rotvec(vector[0]).as_matrix().ravel())


LEVEL = np.tile([1.0, 0, 0, 0], (len(ANGLES), 1))
STRAIGHT = np.linspace([0, 0, 0.33], [0.6, 0, 0.33], len(ANGLES))
Y_UP = (Rotation.from_euler("x", -np.pi / 2) * ROTATIONS).as_quat()
WITH_A_GAP = np.where(np.arange(len(ANGLES))[:, None] == 7, np.nan, ANGLES)
GMR = {"fps": FPS, "root_pos": POSITIONS, "root_rot": XYZW, "dof_pos": ANGLES}


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (lambda: npz(root_pos=POSITIONS, root_rot=XYZW, dof_pos=ANGLES), "demos.fps"),
        (lambda: npz(**GMR | {"dof_pos": ANGLES[:, 1:]}), "env.clip_joints"),
        (lambda: npz(**GMR, dof_names=[*"abcdefgh"]), "env.clip_joints"),
        (lambda: npz(**GMR | {"dof_pos": WITH_A_GAP}), "frame 7"),
        (lambda: npz(**GMR | {"root_pos": 1000 * POSITIONS}), "metres"),
        (lambda: npz(**GMR | {"fps": 0.0001}), "control steps"),
        (lambda: npz(fps=FPS, dof_pos=ANGLES), "root_pos"),
        (lambda: npz(observations=ANGLES), "no motion"),
        (lambda: npz(**GMR | {"root_pos": POSITIONS[:50]}), "each of its 121 frames"),
        (
            lambda: npz(
                **GMR | {"root_pos": POSITIONS[:, [0, 2, 1]] * [1, 1, -1], "root_rot": Y_UP}
            ),
            "z up",
        ),
        (
            lambda: npz(fps=FPS, joint_pos=ANGLES, body_pos_w=STRAIGHT, body_quat_w=LEVEL[:, ::-1]),
            "two ways",
        ),
        (lambda: breadth_first([1, 0, 3, 2, 5, 4, 7, 6]), "env.clip_joints"),
        (lambda: pickled(Loop="wrap", Frames=ANGLES.tolist()), "DeepMimic"),
    ],
)
def test_what_cannot_be_read_names_its_cause(write, words):
    with pytest.raises(ImitationError, match=words):
        environment(write())


@pytest.mark.parametrize(("rotations", "form"), [(LEVEL, "wxyz"), (EULER, "euler")])
def test_a_rotation_that_could_be_read_two_ways_needs_its_key(rotations, form):
    rotations = np.roll(rotations, -1, axis=1) if form == "wxyz" else rotations
    path = csv(np.c_[POSITIONS, rotations, ANGLES])
    with pytest.raises(ImitationError, match=f"env.clip_rotation={form}"):
        environment(path, FPS)
    assert states_of(path, FPS, clip_rotation=form)[:, 3] == approx(1, abs=0.01)


def test_joints_of_other_names_are_matched_by_the_key():
    path = npz(**GMR | {"dof_pos": ANGLES[:, ::-1]}, dof_names=[*"abcdefgh"])
    assert states_of(path, clip_joints=JOINTS[::-1]) == approx(states_of(), abs=1e-6)


def test_check_reports_joints_that_do_not_match_or_exceed_their_range(capsys):
    npz(**GMR | {"dof_pos": ANGLES + np.eye(8)[0]}, dof_names=[*JOINTS[:-1], "tail"])
    assert imitate("check", *bodies.overrides(), "demos.path=clip.npz", "format=json") == 0
    found = {f["code"]: f["message"] for f in json.loads(capsys.readouterr().out)["findings"]}
    assert "tail" in found["joints_unused"] and "rr_knee" in found["joints_missing"]
    assert "fl_hip by 0.15" in found["joints_out_of_range"]


@pytest.mark.skipif(not SHARED.exists(), reason="needs ../shared/demos")
@pytest.mark.parametrize(
    ("model", "clip", "speed", "still_error"),
    [
        ("h1/h1.xml", "h1/walk.npz", 1.28, 0.146),
        ("h1/h1.xml", "h1/run.npz", 1.96, 0.169),
        ("a1/a1.xml", "a1/walk.npz", 0.20, 0.098),
        ("tienkung/mjcf/tienkung.xml", "tienkung/walk.txt", 0.86, 0.143),
    ],
)
def test_other_peoples_clips(model, clip, speed, still_error):
    env = robot_environment(DemoKeys(path=SHARED / clip), model=SHARED / model)
    assert all(each.loops for each in env.setup.references)
    assert env.setup.keys.speeds == approx([speed, speed], rel=0.05)
    assert env.measures.still_error == approx(still_error, rel=0.07)


def test_check_shows_a_joint_that_is_all_but_zero_as_zero(capsys):
    positions, rotations, angles = bodies.trot()
    angles[:, 0] = -1e-30
    np.savez("still.npz", fps=100, root_pos=positions, root_rot=rotations.as_quat(), dof_pos=angles)
    assert imitate("check", *bodies.overrides(), "demos.path=still.npz") == 0
    (row,) = (line for line in capsys.readouterr().out.splitlines() if line.startswith("fl_hip"))
    assert row.split()[1:3] == ["0", "0"]
