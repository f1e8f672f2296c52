"""An env of any model: its servos, what it observes, and what disturbs it."""

from pathlib import Path

import mujoco
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pytest import approx

from imitation import ImitationError
from imitation.motion.measures import pose_error
from tests.motion import bodies
from tests.motion.bodies import FREE, JOINTS, MOTOR, SERVO, SLIDES, environment

STILL = np.zeros(8, np.float32)


def played(env, steps=20, seed=0):
    return np.array([env.reset(seed=seed)[0], *(env.step(STILL)[0] for _ in range(steps))])


@pytest.mark.filterwarnings("ignore:.*(infinity|alternative render modes)")
@pytest.mark.parametrize("tracks", [True, False])
def test_it_is_a_gymnasium_env(tracks):
    env = environment(tracks=tracks, randomize=1).make().unwrapped
    check_env(env, skip_render_check=True)
    assert env.observation_space.shape == ((2 * 30 + 3,) if tracks else (30 + 4,))


@pytest.mark.parametrize(("actuator", "gains"), [(MOTOR, (60, 1.5, 30)), (SERVO, (45, 2, 20))])
def test_each_joint_gets_a_servo_within_its_torque(actuator, gains):
    (stiffness, damping, most), env = gains, environment(model=bodies.model(actuator=actuator))
    assert env.setup.joints == JOINTS
    robot = env.make().unwrapped.robot
    robot.data.qpos[2], robot.data.qvel[robot.dofs] = 2, 1
    robot.data.ctrl[robot.actuators] = errors = np.linspace(-1.5, 1.5, 8)
    mujoco.mj_forward(robot.model, robot.data)
    expected = np.clip(stiffness * errors - damping, -most, most)
    assert robot.data.qfrc_actuator[robot.dofs] == approx(expected)


@pytest.mark.parametrize("root", [FREE, SLIDES])
def test_a_state_does_not_depend_on_place_or_heading(root):
    setup, generator = (
        environment(model=bodies.model(root), loop=False).setup,
        np.random.default_rng(0),
    )
    robot = setup.robot()
    for state in setup.states[10:15]:
        robot.assume(state, place := generator.uniform(-9, 9, 2), generator.uniform(-3, 3))
        assert robot.sense() == approx(state, abs=1e-5)
        assert robot.data.xpos[robot.root, :2] == approx(place)


def test_it_starts_within_the_clip_stands_on_a_floor_and_falls_by_its_keys():
    env = environment().make()
    starts = np.array([env.reset(seed=seed)[0] for seed in range(20)])
    assert abs(starts[:, 30:]).max() < 0.02 < starts[:, 10].std()
    assert played(env, 10)[:, 0].min() > 0.25 and not env.step(STILL)[2]
    assert played(env, 100)[:, 0].min() > 0  # Without a policy it may topple, onto the floor.
    weak = environment(stiffness=0.1).make()
    weak.reset(seed=0)
    assert any(weak.step(STILL)[2] for _ in range(50))


def test_in_the_air_the_targets_alone_follow_the_clip():
    Path("held.xml").write_text(Path(bodies.model("")).read_text())
    errors = played(environment(model="held.xml", stiffness=3, damping=0.1).make())[:, 40:48]
    assert np.sqrt(np.square(errors).mean()) < 0.01


def test_randomisation_follows_the_seed_and_leaves_other_envs_alone():
    env = environment(randomize=True)
    first, second = env.make(), env.make()
    played(second, seed=5)
    assert np.array_equal(played(first), played(second))
    masses = first.unwrapped.model.body_mass[1:] / env.setup.model.body_mass[1:]
    assert 0.03 < abs(np.log(masses)).max() <= 0.15
    played(second, seed=1)
    assert first.unwrapped.model.geom_friction[0, 0] != second.unwrapped.model.geom_friction[0, 0]


def test_a_push_changes_the_roots_velocity_by_its_key():
    env = environment(push=2, push_every=1e-3).make().unwrapped
    before = env.reset(seed=0)[0]
    env.disturbances.push()
    assert np.linalg.norm(env.robot.sense()[4:7] - before[4:7]) == approx(2, abs=1e-4)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda xml: xml.replace("motor joint", "muscle joint"), "motor or position servo"),
        (lambda xml: xml[: xml.index("<actuator>")] + "</mujoco>", "no actuators"),
        (lambda xml: xml[:99], "cannot load"),
        (lambda xml: xml.replace("conaffinity", 'contype="0" conaffinity'), "fall through"),
    ],
)
def test_a_model_that_cannot_be_driven_is_refused(change, words):
    Path("other.xml").write_text(change(Path(bodies.model()).read_text()))
    with pytest.raises(ImitationError, match=words):
        environment(model="other.xml")


@pytest.mark.parametrize(
    ("world", "height"),
    [
        ('<body pos="0 0 -0.3"><geom type="plane" size="0 0 1" {}/></body>', -0.3),
        ('<geom type="box" size="9 9 0.1" {}/>', 0.1),
        ('<geom type="plane" size="0 0 1" pos="0 9 0" zaxis="0 -1 0" {}/>', 0),
    ],
)
def test_it_stands_on_the_models_own_floor(world, height):
    xml = Path(bodies.model()).read_text().replace('fromto="0 0 0 0 0 -0.18"', "")
    xml = xml.replace("<geom/>", '<geom fromto="0 0 0 0 0 -0.18"/>')
    Path("other.xml").write_text(
        xml.replace("<worldbody>", "<worldbody>" + world.format('conaffinity="1"'))
    )
    env = environment(model="other.xml").make()
    heights = played(env, 5)[:, 0]
    assert heights == approx(played(environment().make(), 5)[:, 0], abs=0.005)
    assert env.unwrapped.data.xpos[env.unwrapped.robot.root, 2] == approx(height + heights[-1])


def test_pose_error_looks_both_ways():
    shown = np.array([[0.0, 0], [2, 2], [4, 4]])
    assert pose_error(shown[:1], shown) == approx((0 + 2) / 2)
    assert pose_error(shown[::-1] + 0.5, shown) == approx(0.5)
