"""Labels, weights, masks and flags of intervention, as other people's files hold them."""

import cProfile
import json
import pstats
from pathlib import Path

import h5py
import numpy as np
import pytest

from imitation import ImitationError, load_demos
from imitation.demos.keys import DemoKeys
from imitation.demos.quality.takeovers import leads_to_takeover, without_lead_ups
from imitation.demos.reading import read_recording
from tests.support import imitate

STATES = np.random.default_rng(0).normal(size=(3, 4, 2)).cumsum(axis=1)
ACTIONS = STATES[..., :1] / 9
FLAT = {"obs": STATES.reshape(12, 2), "action": ACTIONS.reshape(12, 1)}
FLAT |= {"episode": np.repeat([0, 1, 2], 4)}


def labels(data, **keys):
    return [episode.quality for episode in load_demos(data, **keys)]


def episodes_with(**values):
    extra = [dict(zip(values, each, strict=True)) for each in zip(*values.values(), strict=True)]
    return [{"obs": s, "action": a} | e for s, a, e in zip(STATES, ACTIONS, extra, strict=True)]


def table(name, cells):
    rows = zip(FLAT["episode"], FLAT["obs"], FLAT["action"], cells, strict=True)
    lines = [f"{n},{s[0]:.3f},{s[1]:.3f},{a[0]:.3f},{cell}" for n, s, a, cell in rows]
    Path("a.csv").write_text("\n".join([f"episode,obs_0,obs_1,action,{name}", *lines]), "utf-8")
    return "a.csv"


RISING = np.array([[0, 0, 1, 1], [0, 0, 0, 0], [0, 1, 0, 0]], bool)


@pytest.mark.parametrize(
    "data",
    [
        FLAT | {"quality": np.repeat([1, 0, 1], 4)},
        FLAT | {"Success": [True, False, True]},
        FLAT | {"next.success": RISING.reshape(12, 1)},
        FLAT | {"infos": {"is_success": RISING.ravel()}},
        {"obs": STATES, "action": ACTIONS, "is_success": RISING},
        {"obs": STATES, "action": ACTIONS, "rating": np.array([1, 0, 1])},
        episodes_with(success=[True, False, True]),
        episodes_with(info=[[{"success": flag} for flag in each] for each in RISING]),
        [
            {"steps": [{"obs": s, "action": a} for s, a in zip(*each, strict=True)], "success": won}
            for *each, won in zip(STATES, ACTIONS, [True, False, True], strict=True)
        ],
    ],
)
def test_a_label_is_found_in_any_layout(data):
    assert labels(data) == [1, 0, 1]
    assert not read_recording(data, DemoKeys()).unused
    assert labels(data, fields={"quality": []}) == [None] * 3


def test_words_stay_as_they_are_typed_and_a_blank_is_no_label():
    cells = ["Très bien", "", "", "", *["bad", " Bad", "bad ", "bad"], *["", "n/a", "?", ""]]
    assert labels(table("label", cells)) == ["Très bien", "bad", None]
    cells = [*["running"] * 3, "success", "good", "god", "good", "good", *["Bad."] * 4]
    assert labels(table("outcome", cells)) == ["success", "good", "Bad."]
    assert labels(episodes_with(grade=[b"good", None, b"2"])) == ["good", None, 2]


@pytest.mark.parametrize(
    ("name", "cells", "cause"),
    [
        ("label", np.repeat([0, 1, 2], 4), "may stand for kinds"),
        ("label", ["a"] * 8 + ["reach", "reach", "grasp", "grasp"], "from grasp to reach"),
        ("intervention", ["no"] * 11 + ["maybe"], "maybe for a flag"),
    ],
)
def test_a_doubtful_key_is_left_unused_with_the_reason(name, cells, cause):
    recording = read_recording(Path(table(name, cells)), DemoKeys())
    assert [*recording.unused] == [name] and cause in "".join(recording.findings.values())
    assert all(each.quality is each.interventions is None for each in recording.episodes)


@pytest.mark.parametrize(
    ("key", "values", "cause"),
    [
        ("mark", np.arange(12), "changes within an episode"),
        ("mark", np.arange(5), "neither one value a step"),
        ("weight", [1, -2, 1], "no number from 0 up"),
        ("absent", None, "no key of numbers or words"),
    ],
)
def test_a_key_that_the_user_names_must_fit(key, values, cause):
    with pytest.raises(ImitationError, match=cause):
        load_demos(FLAT | ({} if values is None else {key: values}), fields={"quality": key})


def test_a_named_key_gives_labels_or_weights():
    assert labels(FLAT | {"label": [2, 0, 1]}, fields={"quality": "label"}) == [2, 0, 1]
    data = FLAT | {"weight": [2, 0, 1]}  # It may as well be that of a load.
    assert [each.weight for each in load_demos(data)] == [1, 1, 1]
    assert [each.weight for each in load_demos(data, fields={"quality": "weight"})] == [2, 0, 1]


@pytest.mark.parametrize(
    "key", ["intervention", "is_intervention", "complementary_info.is_intervention", "intv_labels"]
)
def test_flags_of_intervention_follow_their_actions(key):
    data = FLAT | {key: RISING.reshape(12, 1)}
    assert np.array_equal([each.interventions for each in load_demos(data)], RISING)
    shifted = load_demos(data, shift_actions=1)
    assert np.array_equal([each.interventions for each in shifted], RISING[:, 1:])


def test_only_the_policy_s_steps_before_a_takeover_are_left_out():
    flags = np.array([0, 0, 0, 0, 1, 1, 0, 1, 0, 0, 0, 0], bool)
    (episode,) = load_demos({"obs": FLAT["obs"], "action": FLAT["action"], "takeover": flags})
    assert np.flatnonzero(leads_to_takeover(episode, 2)).tolist() == [2, 3, 6]
    parts = without_lead_ups([episode], 2)
    assert [*map(len, parts)] == [2, 2, 5]
    assert np.array_equal(parts[1].actions, FLAT["action"][4:6])


def test_an_episode_that_lies_in_two_files_keeps_its_success_and_flags():
    data = FLAT | {"success": RISING.ravel(), "intervention": RISING.ravel()}
    data |= {"step": np.tile(range(4), 3)}
    for name, rows in (("part_0", slice(10)), ("part_1", slice(10, None))):
        np.savez(name, **{key: values[rows] for key, values in data.items()})
    assert labels("part_*.npz") == [1, 0, 1]
    assert np.array_equal(load_demos("part_*.npz")[2].interventions, RISING[2])


def test_robomimic_s_masks_and_isaac_lab_s_attribute(capsys):
    with h5py.File("a.hdf5", "w") as file:
        for number, states, actions in zip((10, 2, 1), STATES, ACTIONS, strict=True):
            group = file.create_group(f"data/demo_{number}")
            group["obs"], group["actions"], group.attrs["success"] = states, actions, number > 1
        file["mask/better"] = np.array([b"demo_10", b"demo_1"])
        file["mask/valid"] = np.array([b"demo_1"])
    assert labels("a.hdf5") == [0, 1, 1]
    assert imitate("check", "demos.path=a.hdf5", "demos.select=better", "format=json") == 0
    rows = json.loads(capsys.readouterr().out)["by_episode"]
    assert [row["use"] for row in rows] == ["imitated", "left out", "imitated"]
    assert [row["masks"] for row in rows] == [["better", "valid"], [], ["better"]]
    assert imitate("check", "demos.path=a.hdf5", "demos.select=worse") == 1
    assert "The file has better, valid" in capsys.readouterr().err


def test_twice_the_episodes_take_twice_the_work():
    """Each looks for its label beside itself too, where all the others lie."""

    def calls(count):
        episodes = [{"obs": np.ones((3, 2)), "actions": np.ones((3, 1))} for _ in range(count)]
        with cProfile.Profile() as profile:
            assert len(load_demos(episodes)) == count
        return pstats.Stats(profile).total_calls

    assert calls(100) < 2.2 * calls(50)
