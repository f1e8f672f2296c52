"""The extra `robots`. It needs an environment of its own, so elsewhere most of these skip."""

from importlib.util import find_spec

import numpy as np
import pytest

from imitation import load_demos
from imitation.config.composition import compose_config
from imitation.config.inputs import build_environment
from imitation.experts.opening import open_expert
from imitation.experts.person.controls import Controls, Hands
from imitation.experts.person.keys import PersonKeys
from tests.browser import let_play, press_on_picture, see
from tests.support import imitate, summary_of

INSTALLED = all(map(find_spec, ("metaworld", "gymnasium_robotics", "gym_pusht")))
robots = pytest.mark.skipif(not INSTALLED, reason="It needs the extra robots.")
SCRIPTED = [
    *(f"env=metaworld env.task={task}-v3" for task in ("push", "door-open", "pick-place")),
    *(f"env=fetch env.task=Fetch{task}-v4" for task in ("Reach", "Push", "PickAndPlace")),
]


def environment_of(arguments):
    return build_environment(compose_config(arguments.split()))


def play(env, actor, seed, steps):
    """The observations, and whether the episode succeeded."""
    observations, succeeded = [env.reset(seed=seed)[0]], False
    for _ in range(steps):
        observation, *_, info = env.step(actor(observations[-1:])[0])
        observations.append(observation)
        succeeded |= bool(info.get("success") or info.get("is_success"))
    return observations, succeeded


@robots
@pytest.mark.parametrize("arguments", [*SCRIPTED, "env=pusht"])
def test_an_episode_depends_on_its_seed_alone(arguments):
    environment = environment_of(arguments)
    env, spaces = environment.make(), environment.spaces
    actions = spaces.actions.decode(np.full((1, spaces.actions.size), 0.3))
    first, other, again = (
        spaces.observations.encode(play(env, lambda _: actions, seed, 20)[0]) for seed in (1, 2, 1)
    )
    assert np.array_equal(first, again)
    goal = slice(3, 6) if "fetch" in arguments else slice(-3, None)  # In PushT, the block.
    assert not np.array_equal(first[0, goal], other[0, goal])


@robots
@pytest.mark.parametrize("arguments", SCRIPTED)
def test_the_scripted_expert_succeeds(arguments):
    environment = environment_of(arguments)
    env, expert = environment.make(), open_expert("scripted", environment)
    steps = min(200, environment.time_limit)
    assert all(play(env, expert, seed, steps)[1] for seed in range(5))


@robots
@pytest.mark.parametrize(
    "arguments", ["env=metaworld env.task=reach-v3", "env=fetch env.task=FetchReach-v4"]
)
def test_two_commands_lead_from_a_script_to_a_cloned_policy(arguments):
    task = arguments.split()
    assert (
        imitate(
            "record",
            *task,
            "expert=scripted",
            "episodes=20",
            "only_successful=true",
            "out=demos.npz",
        )
        == 0
    )
    assert imitate("train", *task, "agent=bc", "demos.path=demos.npz", "hydra.run.dir=run") == 0
    assert summary_of("run")["success_rate"] >= 0.8


@robots
def test_pusht_s_rate_is_that_of_its_control():
    assert environment_of("env=pusht").steps_a_second() == 10


@robots
def test_a_person_plays_pusht_by_keys_and_mouse_and_a_policy_learns_from_it(tab, start):
    task = ["env=pusht", "+env.kwargs.max_episode_steps=100000"]
    process = start("record", *task, "expert=person", "episodes=2", "out=mine.npz")
    see(tab, "Ready.")
    tab.keyboard.down("ArrowUp")
    let_play(tab, 2)
    tab.keyboard.up("ArrowUp")
    tab.keyboard.press("r")
    see(tab, "Ready.")
    tab.keyboard.down("ArrowRight")
    let_play(tab, 3)
    tab.keyboard.press("Backspace")
    tab.keyboard.up("ArrowRight")
    see(tab, "take 2 of 2")

    other = tab.context.browser.new_page()
    other.goto(tab.url)
    see(other, "Ready.")
    press_on_picture(other, 0.25, 0.75)
    let_play(other, 10)
    other.close()
    tab.reload()
    see(tab, "Paused.")
    press_on_picture(tab, 0.25, 0.75)
    let_play(tab, 2)
    tab.keyboard.press("Enter")
    assert process.wait(timeout=120) == 0

    by_keys, by_mouse = load_demos("mine.npz")
    assert (by_keys.quality, by_mouse.quality) == (0, 1)
    moves = np.diff([by_keys.observations[0, :2], *by_keys.actions[:3]], axis=0)
    assert moves == pytest.approx(np.array([[0.03 * 512, 0]] * 3), abs=0.01)
    assert np.allclose(by_mouse.actions, [128, 384], atol=2)
    assert by_mouse.observations[-1, :2] == pytest.approx([128, 384], abs=5)
    small = ["agent=bc", "agent.updates=20", "schedule.episodes=1", "schedule.final_episodes=1"]
    small += ["+env.kwargs.max_episode_steps=10"]
    assert imitate("train", "env=pusht", *small, "demos.path=mine.npz", "hydra.run.dir=run") == 0


@robots
@pytest.mark.parametrize("preset", ["metaworld", "fetch env.task=FetchPickAndPlace-v4"])
def test_an_arms_keys_move_its_hand_and_its_gripper_stays(preset):
    environment = environment_of(f"env={preset}")
    controls, env = Controls(environment, PersonKeys()), environment.make()

    def hand(key):
        seen, action = env.reset(seed=0)[0], controls.first_action(env)
        for _ in range(10):
            seen = env.step(action := controls.action(Hands({key: 1}), action))[0]
        seen = seen["observation"] if "fetch" in preset else seen
        return np.r_[seen[:3], seen[9 if "fetch" in preset else 3]], action

    for number, (less, more) in enumerate(map(str.split, ("up down", "left right", "s w", "x z"))):
        assert hand(more)[0][number] > hand(less)[0][number] + 0.01
    assert controls.action(Hands(), gripping := hand("x")[1])[3] == gripping[3] != 0


@robots
@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("env=metaworld env.task=psuh-v3", "Did you mean: `push`?"),
        ("env=fetch env.task=FetchPsuh-v4", "Did you mean: `FetchPush`?"),
        ("env=pusht", "has no scripted expert"),
    ],
)
def test_a_mistake_is_explained(capsys, arguments, phrase):
    assert imitate("record", *arguments.split(), "expert=scripted", "out=demos.npz") == 1
    assert phrase in capsys.readouterr().err


@pytest.mark.skipif(INSTALLED, reason="The extra is installed.")
@pytest.mark.parametrize("preset", ["metaworld", "fetch", "pusht"])
def test_without_the_extra_it_is_named(capsys, preset):
    assert imitate("record", f"env={preset}", "expert=scripted", "out=demos.npz") == 1
    assert "pip install '.[robots]'" in capsys.readouterr().err
