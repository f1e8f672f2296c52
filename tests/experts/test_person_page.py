"""A real browser at the page. tests/envs/test_robots.py plays PushT in it."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from imitation import load_demos, load_policy
from tests.browser import assert_whole, let_play, press_on_picture, see
from tests.support import TINY, imitate, rows_of, summary_of

ENDLESS = ["env=pendulum", "+env.kwargs.max_episode_steps=1000000"]
GAMEPAD = """
    window.gamepad = { axes: [0, 0, 0, 0], buttons: Array.from(Array(16), () => ({})) };
    navigator.getGamepads = () => [null, gamepad];
"""


def shown_actions(path):
    return [set(take.actions.ravel().tolist()) for take in load_demos(path)]


def test_cartpole_is_played_by_keys_and_mouse_killed_continued_and_cloned(tab, start):
    command = ["record", "env=cartpole", "expert=person", "episodes=3", "out=mine.npz"]
    process = start(*command)
    see(tab, "Ready.")
    see(tab, "push left")
    tab.keyboard.down("ArrowLeft")
    see(tab, "The take is saved.")
    assert_whole(tab)
    (first,) = load_demos("mine.npz")  # Before it is marked.
    assert first.terminated and first.quality == 0
    tab.keyboard.press("Enter")
    see(tab, "take 2 of 3")
    see(tab, "Ready.")
    tab.keyboard.down("ArrowLeft")  # It is still held, and starts nothing.
    tab.keyboard.up("ArrowLeft")

    tab.keyboard.press("ArrowLeft")
    see(tab, "2 saved")
    discarded = load_demos("mine.npz")[1]
    tab.get_by_role("button", name="Discard").click()
    see(tab, "Ready.")
    assert len(load_demos("mine.npz")) == 1
    press_on_picture(tab, 0.9, 0.5)
    see(tab, "The take is saved.")
    tab.mouse.up()
    process.kill()
    see(tab, "run it again")

    process = start(*command, "person.waits=true")
    see(tab, "take 3 of 3")
    other = tab.context.browser.new_page()
    other.goto(tab.url)
    see(tab, "open in another tab")
    see(other, "Ready.")
    other.keyboard.press("ArrowRight")
    see(other, "Step 1 ")
    other.close()
    tab.reload()
    see(tab, "Paused.")
    for key in ("ArrowLeft", "ArrowLeft", "ArrowRight", "Escape", "Enter"):
        tab.keyboard.press(key)
    assert "3 takes, 2 successful" in process.communicate(timeout=120)[0]
    assert process.returncode == 0

    takes = load_demos("mine.npz")
    assert shown_actions("mine.npz")[:2] == [{0}, {1}] and takes[2].actions.tolist() == [1, 0, 0, 1]
    assert [take.quality for take in takes] == [1, 0, 1] and not takes[2].terminated
    assert np.array_equal(takes[1].observations[0], discarded.observations[0])
    assert not np.array_equal(takes[1].observations[0], takes[2].observations[0])
    assert (
        imitate("train", "env=cartpole", *TINY["bc"], "demos.path=mine.npz", "hydra.run.dir=run")
        == 0
    )


def test_a_gamepad_gives_amounts_and_a_closed_tab_pauses(tab, start):
    tab.add_init_script(GAMEPAD)
    process = start("record", *ENDLESS, "expert=person", "episodes=1", "out=mine")
    see(tab, "Ready.")
    tab.keyboard.press("-")
    see(tab, "50% of real time")
    tab.evaluate("gamepad.axes[0] = -0.575")  # Halfway from the dead zone to the left.
    let_play(tab, 3)
    address = tab.url
    tab.goto("about:blank")
    tab.goto(address)
    see(tab, "Paused.")
    tab.evaluate("gamepad.buttons[9].pressed = true")
    see(tab, "Recording.")
    let_play(tab, 3)
    tab.evaluate("gamepad.buttons[3].pressed = true")
    assert process.wait(timeout=120) == 0
    (take,) = load_demos("mine")
    assert take.quality == 1 and take.actions[0] == 1 and take.actions[-1] == 0
    assert shown_actions("mine") == [{0, 1}]


def spacemouse(observation):
    return [0.25]


def test_a_device_plays_and_a_take_that_cannot_be_saved_stays_in_hand(tab, start):
    device = "person.device=tests.experts.test_person_page:spacemouse"
    process = start("record", *ENDLESS, "expert=person", device, "episodes=1", "out=there/mine.npz")
    see(tab, "Ready.")
    shutil.rmtree("there")
    Path("there").touch()
    tab.keyboard.press("Space")
    let_play(tab, 2)
    tab.keyboard.press("Enter")
    see(tab, "Cannot write")
    Path("there").unlink()
    tab.keyboard.press("Enter")
    assert process.wait(timeout=120) == 0
    assert shown_actions("there/mine.npz") == [{0.25}]


def test_a_person_takes_over_and_the_policy_learns_between_takes(tab, start):
    task = ["env=gym", "env.id=Pendulum-v1", "+env.kwargs.max_episode_steps=10", "compile=false"]
    task += ["policy.hidden_sizes=[16]", "schedule.final_episodes=1", "agent.learning_rate=0.02"]
    task += ["agent=dagger", "expert=person", "person.waits=true", "hydra.run.dir=run"]
    process = start("train", *task)
    see(tab, "Ready.")
    for key in ("Tab", *["ArrowLeft"] * 4, "Tab"):  # It waits for each press, then plays on alone.
        tab.keyboard.press(key)
    see(tab, "The take is saved.")
    tab.keyboard.press("Backspace")
    see(tab, "take 2")
    see(tab, "1 saved, with you in 40% of the steps")
    assert_whole(tab)
    process.kill()
    process.wait()

    process = start("train", "resume=run", "person.speed=2")
    see(tab, "take 2")
    see(tab, "Ready.")
    tab.keyboard.press("Space")
    see(tab, "2 saved, with you in 20% of the steps")
    tab.keyboard.press("Escape")
    assert process.wait(timeout=120) == 0

    corrected, alone = load_demos("run/takes")
    assert corrected.interventions.tolist() == [True] * 4 + [False] * 6
    assert (corrected.actions[:4] == 2).all() and (abs(corrected.actions[4:]) < 0.2).all()
    assert not alone.interventions.any() and abs(alone.actions).max() > 1
    learned = load_policy("run").act_on_batch(corrected.observations[:4])
    assert learned == pytest.approx(np.full((4, 1), 2), abs=0.2)
    summary = summary_of("run")
    assert (summary["status"], summary["env_steps"]) == ("finished", 20)
    assert rows_of("run")[-1]["agent/expert_share"] == pytest.approx(0.2)
