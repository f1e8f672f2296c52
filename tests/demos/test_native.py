from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import imitation
from imitation.demos.episodes import digest
from imitation.demos.native import save_demos
from imitation.errors import ImitationError
from tests.support import scripted_episodes


@pytest.fixture
def episodes():
    falls = scripted_episodes("CartPole-v1", lambda env, state: 1, 2)
    return [*falls, replace(falls[0], terminated=False)]


def test_episodes_come_back_and_numpy_alone_reads_them(tmp_path, episodes):
    save_demos(tmp_path / "any.name", episodes)
    loaded = imitation.load_demos(tmp_path / "any.name")
    assert digest(loaded) == digest(episodes)
    assert [episode.terminated for episode in loaded] == [True, True, False]
    with np.load(tmp_path / "any.name") as file:
        assert set(file) == {
            *("observations", "actions", "rewards", "next_observations"),
            *("terminations", "truncations", "format_version"),
        }
        assert (file["terminations"].sum(), file["truncations"].sum()) == (2, 1)


def test_the_digest_sees_values_and_boundaries_but_not_dtypes(episodes):
    first = episodes[0]
    assert digest([replace(first, actions=first.actions.astype(float))]) == digest([first])
    assert digest([replace(first, actions=1 - first.actions)]) != digest([first])
    halves = [
        replace(first, observations=first.observations[part], actions=first.actions[part])
        for part in (slice(3), slice(3, None))
    ]
    assert digest(halves) != digest([first])


def test_a_missing_last_observation_stays_missing(tmp_path, episodes):
    episodes[1] = replace(episodes[1], next_observations=episodes[1].observations[1:])
    save_demos(tmp_path / "demos.npz", episodes)
    for own, loaded in zip(episodes, imitation.load_demos("demos.npz"), strict=True):
        assert np.array_equal(own.next_observations, loaded.next_observations)


def test_a_newer_format_is_refused(tmp_path, episodes):
    save_demos(tmp_path / "demos.npz", episodes)
    np.savez("newer.npz", **dict(np.load("demos.npz")) | {"format_version": 2})
    with pytest.raises(ImitationError, match="Upgrade"):
        imitation.load_demos("newer.npz")


@pytest.mark.parametrize("labels", [[1.0, None, 0.0], ["Très bien", None, 0.5]])
def test_labels_weights_and_interventions_come_back(episodes, labels):
    flags = np.arange(len(episodes[0])) > 4
    episodes[0] = replace(episodes[0], interventions=flags, weight=2.5)
    episodes[1] = replace(episodes[1], interventions=np.zeros(len(episodes[1]), bool))
    episodes = [replace(e, quality=label) for e, label in zip(episodes, labels, strict=True)]
    save_demos(Path("demos.npz"), episodes)
    for loaded in map(imitation.load_demos, ("demos.npz", episodes)):
        assert [each.quality for each in loaded] == labels
        assert [each.weight for each in loaded] == [2.5, 1, 1]
        assert np.array_equal(loaded[0].interventions, flags)
        assert np.array_equal(loaded[0].part(3, 7).interventions, flags[3:7])
        assert not loaded[1].interventions.any() and loaded[2].interventions is None
