"""What is read from where demonstrations end, and how a user corrects it."""

import re
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from imitation import ImitationError, load_demos
from imitation.demos.native import save_demos
from imitation.demos.selection import BUNDLED
from imitation.goals.goal import Condition, Goal
from imitation.goals.inference import infer_goal
from imitation.goals.probing import Body
from imitation.goals.scene import Scene, Take
from tests import forking
from tests.browser import assert_whole
from tests.goals.carrying import NAMES, THING, demonstrated, expert, played, succeeds
from tests.support import COMMAND, TINY, build, built, imitate, transitions


def goal_of(*keys):
    return build(*keys).task.goal


def reaches(goal, episode):
    return goal.distance(episode.next_observations).min() <= 1


def short_by(metres):
    return lambda state: expert(state) * (np.linalg.norm(state[3:5] - state[5:7]) > metres)


def test_a_distance_is_that_of_the_worst_condition():
    gap = Condition(columns=[0, 1], minus=[2, 3], centre=[1, 0], radii=[2, 2])
    goal = Goal([gap, Condition(columns=[3], centre=[1], radii=[0.5])])
    assert goal.distance(np.array([[5, 5, 1, 1], [2, 3, 1, 3]])) == pytest.approx([2.5, 4])


@pytest.mark.parametrize(
    "then",
    [None, expert, lambda state: np.sin(40 * state[5:7])],
    ids=["stopped", "waiting", "drifting"],
)
def test_the_thing_ends_by_the_target_whatever_follows_the_success(then):
    run = built(*demonstrated(then=then))
    (condition,) = run.config["success"]["conditions"]
    assert run.recipe == "goal" and run.config["selection"]["by"] == "inferred_success"
    assert (condition["columns"], condition["minus"]) == ([3, 4], [5, 6])
    goal = run.algorithm.task.goal
    assert all(reaches(goal, played(seed, then=expert)) for seed in range(10, 30))
    assert not any(reaches(goal, played(seed, short_by(0.25))) for seed in range(10, 30))


def test_the_order_of_the_demonstrations_changes_nothing():
    assert goal_of(*demonstrated(seeds=[0, 1, 2])) == goal_of(*demonstrated(seeds=[2, 0, 1]))


def test_it_says_the_goal_by_the_file_s_names():
    keys, rows = demonstrated(), []
    for number, each in enumerate(load_demos("tries.npz")):
        rows += [[number, *row] for row in np.hstack([each.observations, each.actions])]
    header = ",".join(["episode", *(f"obs_{name}" for name in NAMES), "action_0", "action_1"])
    np.savetxt("tries.csv", rows, delimiter=",", header=header, comments="")
    words = build(*keys[:-1], "demos.path=tries.csv").task.goal_in_words
    assert re.match(r"obs_thing_x, obs_thing_y end within 0\.\d+ of obs_target_x, obs_t", words)


@pytest.mark.parametrize("name", ["hopper", "walker2d", "halfcheetah", "pendulum"])
def test_a_gait_is_not_taken_for_a_goal(name):
    run = built(f"env={name}", "demos.episodes=3", "demos.verify=false")
    assert run.recipe == "gait" and run.config["success"]["conditions"] == []


@pytest.mark.parametrize("name", ["hopper", "walker2d"])
def test_nor_is_one_that_a_person_stopped_anywhere(name):
    episodes = load_demos(BUNDLED / f"{name}.npz")
    save_demos(Path("cut.npz"), [e.part(0, 500 + 77 * n) for n, e in enumerate(episodes[:3])])
    assert built(f"env={name}", "demos.path=cut.npz", "demos.verify=false").recipe == "gait"


def test_the_key_goal_decides_either_way():
    assert goal_of(*demonstrated(), "goal=false") is None
    upright = goal_of("env=pendulum", "demos.episodes=3", "goal=true")
    assert upright.distance(load_demos(BUNDLED / "pendulum.npz")[9].observations[-1]) <= 1
    assert upright.distance(np.array([-1.0, 0, 0])) > 3


def test_example_states_stand_in_for_the_ends():
    states = np.array([played(seed).next_observations[-1] for seed in range(5, 15)])
    states[:, THING] = states[:, 5:7] + np.array([0.2, 0], np.float32)
    np.savez("examples.npz", observations=states)
    (condition,) = goal_of(*demonstrated(), "success.examples=examples.npz").conditions
    assert condition.centre == pytest.approx([0.2, 0], abs=1e-4)
    np.save("bare.npy", states)
    np.savetxt("named.csv", states, delimiter=",", header=",".join(NAMES), comments="")
    for table in ("bare.npy", "named.csv"):
        (same,) = goal_of(*demonstrated(), f"success.examples={table}").conditions
        assert same.centre == pytest.approx(condition.centre, abs=1e-6)
    np.savez("narrow.npz", observations=states[:, :3])
    with pytest.raises(ImitationError, match="whole observations"):
        goal_of(*demonstrated(), "success.examples=narrow.npz")


def test_marks_shrink_a_goal_that_takes_near_misses_for_successes():
    def tries(seeds):
        acts = [expert, short_by(0.1), short_by(0.3)]
        episodes = [played(seed, acts[seed % 3], then=expert) for seed in seeds]
        return [replace(e, quality=float(succeeds(e.next_observations).any())) for e in episodes]

    def errors(goal):
        return sum(reaches(goal, each) != each.quality for each in tries(range(100, 130)))

    save_demos(Path("marks.npz"), tries(range(30)))
    keys = demonstrated()
    assert errors(goal_of(*keys)) >= 5
    assert errors(goal_of(*keys, "success.marks=marks.npz")) <= 1
    with pytest.raises(ImitationError, match="imitate mark"):
        goal_of(*keys, "success.marks=tries.npz")


def test_one_wrong_mark_does_not_undo_the_goal_and_the_run_says_that_it_disagrees():
    slip = played(20, lambda state: np.zeros(2, np.float32))
    marked = [replace(each, quality="success") for each in (*map(played, range(10)), slip)]
    save_demos(Path("marks.npz"), marked)
    algorithm = build(*demonstrated(), "success.marks=marks.npz")
    assert algorithm.task.goal.conditions[0].radii[0] < 0.2
    assert any("misjudges 1 of them" in remark for remark in algorithm.remarks())


def test_marks_are_never_passed_over_where_no_goal_is_inferred():
    with pytest.raises(ImitationError, match=r"no file absent\.npz. Check success\.marks"):
        build("env=hopper", "success.marks=absent.npz")
    failures = [replace(each, quality=0.0) for each in load_demos(BUNDLED / "hopper.npz")[:1]]
    save_demos(Path("marks.npz"), failures)
    with pytest.raises(ImitationError, match=r"no goal for success\.marks"):
        build("env=hopper", "success.marks=marks.npz")


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("success.conditions=[{columns:[9],centre:[0],radii:[1]}]", "names column 9"),
        ("success.conditions=[{columns:[1,2],centre:[0],radii:[1]}]", "a centre and a radius"),
        ("success.conditions=[{columns:[1],centre:[0],radii:[0]}]", "greater than 0"),
        ("success.conditions=[] reward_model=goal", "found no goal"),
        ("success.conditions=[] selection.by=inferred_success", "needs a goal"),
        ("goal=false guidance.retargeting_steps=100", "needs a goal"),
    ],
)
def test_what_cannot_work_is_refused(key, message):
    with pytest.raises(ImitationError, match=message):
        build(*demonstrated(), *key.split())


def test_the_reward_grows_along_a_new_episode_and_is_greatest_at_the_goal():
    model = build(*demonstrated(), "reward_model=goal").reward_model
    states = played(7, then=expert).next_observations
    paid = model.reward(transitions((len(states),), next_observations=states))
    arrival = int(succeeds(states).argmax())
    assert paid[0] < paid[arrival // 2] < paid[arrival - 6] < 0.5 < 1 < paid[-1] <= 1.5


def test_the_reward_s_formula_and_that_replay_keeps_what_it_paid():
    given = "success.conditions=[{columns:[3],centre:[1],radii:[0.5]}]"
    replays = "guidance.demo_share=0.1"
    model = build(
        *demonstrated(), given, replays, "reward_model=goal", "reward_model.progress_weight=0"
    ).reward_model
    states = np.zeros((3, 7), np.float32)
    states[:, 3] = 1, 1.15, 2.35
    rows = transitions((3,), next_observations=states)
    assert model.reward(rows).tolist() == pytest.approx([1, 0.5, 0.1], abs=1e-4)
    assert model.reward(replace(rows, notes=model.annotate(rows))).equal(model.reward(rows))
    shown = model.demos[model.demos.newest()]
    assert model.reward(shown) == pytest.approx(model.reward(replace(shown, notes={})), abs=1e-6)


def test_validation_counts_the_goal_s_edge_half_and_the_reported_rate_in_full():
    run = build(*demonstrated(), "success.conditions=[{columns:[3],centre:[0],radii:[1]}]")
    judge, episode = run.selection.validation.judge, played(0)
    ends = [replace(episode, next_observations=np.full((2, 7), x)) for x in (0.1, 0.6, 1, 1.1)]
    assert [*map(judge.of, ends)] == pytest.approx([1, 0.75, 0.5, 0])
    assert [*map(run.task.inferred_success.of, ends)] == [1, 1, 1, 0]


def test_a_number_that_is_approached_from_one_side_is_aimed_at_where_the_best_got():
    """And never beyond all of them, where there may be a stop."""
    takes = [Take(np.linspace(0, end, 50)[:, None], None) for end in np.linspace(1, 1.2, 11)]
    (condition,) = infer_goal(takes, Scene(Body())).conditions
    assert condition.centre == pytest.approx([1.18], abs=0.015)
    assert np.mean([condition.distance(take.states[-1]) <= 1 for take in takes]) >= 0.9


def test_a_person_marks_episodes_in_a_browser_and_a_kill_loses_none(tab):
    def start():
        command = [*COMMAND, "mark", "run=run", "episodes=3"]
        process = forking.Forked(command, stdout=subprocess.PIPE, text=True)
        tab.goto(re.search(r"http://\S+", process.stdout.readline())[0])
        return process

    def answer(question, key):
        tab.get_by_text(f"Question {question}").wait_for(timeout=120_000)
        tab.keyboard.press(key)

    keys = demonstrated()
    assert imitate("train", *keys, *TINY["bc"], "hydra.run.dir=run") == 0
    process = start()
    try:
        answer("1 of 3", "ArrowLeft")
        answer("2 of 3", "ArrowDown")
        tab.get_by_text("Question 3 of 4").wait_for()
        assert tab.get_by_role("heading").inner_text() == "Did it succeed?"
        assert_whole(tab)
        process.kill()
        process.communicate()
        process = start()
        answer("1 of 2", "ArrowRight")
        answer("2 of 2", "ArrowRight")
        assert process.wait(timeout=120) == 0
    finally:
        process.kill()
        process.communicate()
    assert [each.quality for each in load_demos("marks.npz")] == [1, 0, 0]
    assert goal_of(*keys, "success.marks=marks.npz")
    save_demos(Path("mine.npz"), load_demos("marks.npz"))  # Labelled, as a person's takes are.
    assert imitate("mark", "run=run", "out=mine.npz", "episodes=3") == 1


def test_marks_are_looked_for_under_the_home_folder(pendulum_run, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("mine.npz").write_text("other data")
    assert imitate("mark", f"run={pendulum_run}", "out=~/mine.npz") == 1
    assert "holds something else than marks" in capsys.readouterr().err
