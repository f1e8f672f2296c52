"""The env decides in which units, order and timing a file is to be read."""

import json

import gymnasium as gym
import numpy as np
import pytest

from tests.support import scripted_episodes, toy
from tests.verifying.planting import (
    advised,
    assert_same,
    clean,
    codes,
    json_lines,
    verified,
    with_actions,
    with_states,
)

DEGREES = 180 / np.pi
CART = ["x", "x_dot", "theta", "theta_dot"]


def task(name):
    """A `sealed` env cannot be put in a state, so a fit to its steps judges."""
    if name == "sealed":
        return scripted_episodes("Sealed-v0", lambda env, _: env.best(), 8), toy("Sealed")
    return clean(name), [f"env={name}"]


def in_degrees():
    space = gym.spaces.Box(-np.float32([1, 1, 460]), np.float32([1, 1, 460]))
    scale = np.float32([1, 1, DEGREES])
    return gym.wrappers.TransformObservation(gym.make("Pendulum-v1"), scale.__mul__, space)


@pytest.mark.parametrize(
    "name", ["pendulum", "cartpole", "acrobot", "mountaincar", "hopper", "walker2d", "sealed"]
)
def test_sound_data_has_no_finding_also_rounded_or_without_actions(name):
    episodes, env = task(name)
    rounded = with_states(episodes, lambda rows: rows.round(3))
    for each in (episodes, rounded):
        assert codes(verified(each, *env)) == []
    assert codes(verified(episodes, *env, "demos.fields.actions=[]")) == []


def test_a_contact_that_random_play_rarely_makes_is_in_no_other_unit():
    lander = pytest.importorskip("gymnasium.envs.box2d.lunar_lander")
    landings = scripted_episodes("LunarLanderContinuous-v3", lander.heuristic, 3)
    for each in landings:
        assert codes(verified([each], "env=gym", "env.id=LunarLanderContinuous-v3")) == []


def test_a_force_that_random_play_rarely_feels_is_in_no_other_unit():
    sinking = scripted_episodes("Humanoid-v5", lambda env, _: np.zeros(17), 1)
    assert codes(verified(sinking, "env=humanoid")) == []


@pytest.mark.parametrize(
    ("name", "column", "factor"),
    [
        ("pendulum", 2, DEGREES),
        ("cartpole", 0, 100),
        ("acrobot", 4, 1 / DEGREES),
        ("hopper", 2, DEGREES),
        ("sealed", 1, 1000),
        ("sealed", 2, 100),  # No step moves it.
    ],
)
def test_another_unit_is_refused_by_its_column_and_the_override_mends_it(name, column, factor):
    episodes, env = task(name)
    scales = np.where(np.arange(episodes[0].observations.shape[1]) == column, factor, 1)
    wrong = with_states(episodes, lambda rows: (rows * scales).astype("f4"))
    refused = verified(wrong, *env)
    assert codes(refused, "error") == ["other_units"]
    assert f"column {column} " in refused.audit.errors[0].message
    mended = verified(wrong, *env, advised(refused))
    assert codes(mended) == []
    assert_same(mended.episodes, episodes)


def test_a_factor_need_not_be_that_of_a_usual_unit():
    wrong = with_states(clean("cartpole"), lambda rows: rows * np.float32([4, 1, 1, 1]))
    ((column, factor),) = json.loads(advised(verified(wrong, "env=cartpole")).partition("=")[2])
    assert (column, factor) == (0, pytest.approx(0.25, rel=0.02))


def test_the_env_may_be_the_one_in_degrees():
    env = ["env=gym", f"env.id={__name__}:in_degrees"]
    refused = verified(clean("pendulum"), *env)
    assert advised(refused) == "demos.scale_columns=[[2,57.2958]]"
    assert "column 2 " in refused.audit.errors[0].message


@pytest.mark.parametrize("shift", [1, -1, 2])
@pytest.mark.parametrize("name", ["pendulum", "mountaincar", "hopper", "sealed"])
def test_actions_in_another_row_are_moved_back(name, shift):
    episodes, env = task(name)
    demos = verified(with_actions(episodes, lambda rows: np.roll(rows, shift, 0)), *env)
    assert demos.repairs == ["actions_shifted"] and advised(demos).endswith(f"actions={shift}")
    assert_same(demos.episodes, episodes, slice(-shift) if shift > 0 else slice(-shift, None))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("pendulum", lambda rows: rows / 2),
        ("pendulum", lambda rows: rows / 4 + 0.5),
        ("pendulum", lambda rows: -rows),
        ("hopper", lambda rows: 100 * rows),
        ("sealed", lambda rows: rows / 2),
    ],
)
def test_actions_on_another_scale_are_brought_to_the_envs(name, change):
    episodes, env = task(name)
    demos = verified(with_actions(episodes, change), *env)
    assert codes(demos) == demos.repairs == ["actions_rescaled"]
    assert_same(demos.episodes, episodes)


def test_an_expert_that_truly_stops_at_one_is_left_alone():
    gentle = scripted_episodes("Pendulum-v1", lambda _, seen: (-seen[2:]).clip(-1, 1), 3)
    assert codes(verified(gentle, "env=pendulum")) == []


@pytest.mark.parametrize(
    ("name", "change", "code"),
    [
        ("hopper", lambda rows: rows * np.float32([1, 1, -1]), "actions_flipped"),
        ("halfcheetah", lambda rows: rows[:, [0, 1, 2, 3, 5, 4]], "actions_reordered"),
        ("walker2d", lambda rows: np.roll(rows, 2, axis=1), "actions_reordered"),
        ("cartpole", lambda values: 1 - values, "actions_reordered"),
        ("acrobot", lambda values: (values + 1) % 3, "actions_reordered"),
    ],
)
def test_actions_that_are_wired_otherwise_become_the_envs(name, change, code):
    demos = verified(with_actions(clean(name), change), f"env={name}")
    assert demos.repairs == [code]
    assert_same(demos.episodes, clean(name))


def test_actions_that_were_not_recorded_are_refused_for_learning_from_states():
    blank = with_actions(clean("pendulum"), np.zeros_like)
    assert advised(verified(blank, "env=pendulum")) == "demos.fields.actions=[]"


def test_an_argument_that_leaves_the_dynamics_alone_excuses_nothing():
    keys = ["env=halfcheetah", "+env.kwargs.ctrl_cost_weight=0.3"]
    assert codes(verified(clean("walker2d"), *keys), "error")


def test_unmarked_resets_of_short_episodes_contradict_nothing():
    name = "InvertedDoublePendulum-v5"
    falls = scripted_episodes(name, lambda env, _: env.np_random.uniform(-1, 1, 1), 30)
    tree = {"obs": np.concatenate([each.observations for each in falls])}
    tree["actions"] = np.concatenate([each.actions for each in falls])
    assert [*map(len, verified(tree, "env=gym", f"env.id={name}").episodes)] == [*map(len, falls)]


def test_without_repairs_or_against_the_users_own_key_it_is_refused():
    late = with_actions(clean("pendulum"), lambda rows: np.roll(rows, 1, 0))
    assert codes(verified(late, "env=pendulum", "demos.repair=false"), "error") == [
        "actions_shifted"
    ]
    needless = verified(clean("pendulum"), "env=pendulum", "demos.shift_actions=1")
    assert codes(needless, "error") and advised(needless) == "demos.shift_actions=0"


@pytest.mark.parametrize(
    ("name", "order"),
    [("cartpole", [0, 2, 1, 3]), ("hopper", np.roll(range(11), 6)), ("sealed", [1, 0, 2])],
)
def test_columns_in_another_order_are_put_in_the_envs(name, order):
    episodes, env = task(name)
    demos = verified(with_states(episodes, lambda rows: rows[:, order]), *env)
    assert demos.repairs == ["columns_reordered"]
    assert_same(demos.episodes, episodes)


@pytest.mark.parametrize(("names", "order"), [(CART, [0, 1, 2, 3]), ("abcd", [3, 1, 0, 2])])
def test_named_parts_stand_in_the_files_order_or_their_names_as_the_env_says(names, order):
    episodes = [each.part(0, 300) for each in clean("cartpole")[:2]]
    demos = verified(json_lines(episodes, names, order), "env=cartpole")
    assert not demos.audit.errors
    rows = demos.audit.target.spaces.observations.encode(demos.episodes[1].observations)
    np.testing.assert_allclose(rows, episodes[1].observations)


def test_parts_whose_order_nothing_shows_are_refused_with_both_orders():
    lines = json_lines([clean("cartpole")[0].part(0, 8)], CART, range(4))
    refused = verified(lines, "env=cartpole")
    assert codes(refused, "error") == ["columns_reordered"]
    mended = verified(lines, "env=cartpole", advised(refused))
    assert_same(mended.episodes, [clean("cartpole")[0].part(0, 8)])


@pytest.mark.parametrize("name", ["pendulum", "hopper"])
def test_normalised_observations_are_refused_unless_the_user_insists(name):
    rows = np.concatenate([each.observations for each in clean(name)])
    wrong = with_states(clean(name), lambda each: (each - rows.mean(axis=0)) / rows.std(axis=0))
    (error,) = verified(wrong, f"env={name}").audit.errors
    assert "normalised" in error.message and "demos.verify=false" in error.message
    assert not verified(wrong, f"env={name}", "demos.verify=false").audit.errors


def test_another_env_of_the_same_shapes_is_refused_and_a_changed_one_is_told():
    assert codes(verified(clean("walker2d"), "env=halfcheetah"), "error")
    assert codes(verified(clean("pendulum"), "env=pendulum", "+env.kwargs.g=4")) == [
        "other_dynamics"
    ]


def test_a_file_at_half_the_rate_is_refused_with_a_wrapper_that_works():
    wrapper = "{_target_:imitation.envs.ActionRepeat,_partial_:true,times:2}"
    slow = [
        type(e)(e.observations[::2], e.actions[::2], None, e.next_observations[1::2], False)
        for e in scripted_episodes("Pendulum-v1", lambda *_: np.float32([0.5]), 4)
    ]
    tree = {"obs": np.stack([e.observations for e in slow])}
    tree["actions"] = np.stack([e.actions for e in slow])
    (error,) = verified(tree, "env=pendulum").audit.errors
    assert error.code == "other_rate" and wrapper in error.message
    assert codes(verified(tree, "env=pendulum", f"env.wrappers=[{wrapper}]")) == []
