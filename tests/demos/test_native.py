from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import imitation
from imitation.demos.episodes import digest, mean_return
from imitation.demos.native import save_demos
from imitation.errors import ImitationError
from tests.support import SUITE, scripted_episodes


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


@pytest.mark.parametrize(
    ("key", "change", "message"),
    [
        ("terminations", None, "lacks the arrays terminations"),
        ("actions", lambda values: values[1:], "actions has shape"),
        ("next_observations", lambda values: values[:, :2], "next_observations has shape"),
        ("rewards", lambda values: values * np.nan, "rewards is NaN or infinite at row 0"),
        ("actions", lambda values: values.astype(str), "Save it as numbers"),
        ("actions", lambda values: values.astype(object), "plain arrays"),
        ("format_version", lambda version: version + 1, "Upgrade"),
    ],
)
def test_a_faulty_file_is_explained(tmp_path, episodes, key, change, message):
    save_demos(tmp_path / "demos.npz", episodes)
    arrays = dict(np.load(tmp_path / "demos.npz"))
    values = arrays.pop(key)
    np.savez(tmp_path / "faulty.npz", **arrays, **({key: change(values)} if change else {}))
    with pytest.raises(ImitationError, match=message):
        imitation.load_demos(tmp_path / "faulty.npz")


@pytest.mark.skipif(not SUITE.exists(), reason="needs other people's demonstrations")
def test_a_file_from_elsewhere_gives_its_published_return():
    episodes = imitation.load_demos(SUITE / "hopper.npz")
    assert [len(episode) for episode in episodes] == [1000] * 5
    assert mean_return(episodes) == approx(3655.8, abs=0.05)
