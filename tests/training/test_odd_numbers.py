"""One odd number, an angle or an idle joint must not spoil a policy."""

import numpy as np
import onnxruntime
import pytest
import torch
from gymnasium.spaces import Box, Dict
from pytest import approx

import imitation
from imitation import ImitationError, MlpPolicy, Spaces
from imitation.data.outliers import tamed
from imitation.data.rotations import find_rotations
from imitation.nets.normalizer import Normalizer
from tests.support import imitate, later_wins

QUICK = ["agent.updates=300", "agent.learning_rate=0.005", "policy.hidden_sizes=[48,48]"]


def slides(count=12, offset=0.0):
    """Two joints sway, and each command is a little ahead of its joint."""
    phases = np.arange(40)[:, None] / 9 + np.random.default_rng(0).uniform(0, 6, (count, 1, 2))
    seen = np.sin(phases)
    return seen + offset, 0.8 * seen + 0.1 * seen[..., ::-1] + offset


def cloned(seen, done, *overrides, out=None):
    data = {"observations": seen.astype("f4"), "actions": done.astype("f4")}
    return imitation.train(demos=data, overrides=later_wins(*QUICK, *overrides), out=out)


def acted(policy, seen):
    return policy.act_on_batch(seen.reshape(-1, seen.shape[-1])).reshape(*seen.shape[:-1], -1)


def test_wild_numbers_become_the_median_and_rare_flags_stay():
    rows = np.c_[np.linspace(0, 1, 201), np.arange(201) == 7, np.linspace(-3, 3, 201) ** 3]
    assert tamed(rows) is rows
    wild = rows.copy()
    wild[200, 0] = 1e6
    assert tamed(wild)[200].tolist() == [0.5, 0, 27] and tamed(wild)[7, 1] == 1


def test_a_move_that_dies_away_is_not_wild():
    rows = np.r_[0.3 ** np.arange(7), 1e-4 * np.sin(np.arange(23))][:, None]
    assert tamed(rows) is rows


@pytest.mark.parametrize("batch", [32, 500])
def test_one_wild_observation_moves_no_scale(batch):
    rows = torch.randn(1000, 2, generator=torch.Generator().manual_seed(0))
    rows[3, 0] = 1e6
    normalizer = Normalizer(Spaces(Box(-np.inf, np.inf, (2,)), Box(-1, 1)).observations, True, 0.03)
    for part in rows.split(batch):
        normalizer.update(part)
    assert normalizer.scale.tolist() == approx([1, 1], abs=0.06)
    assert not normalizer.widen(rows, reach=2)
    assert normalizer.widen(rows * 10, reach=2) and normalizer.scale.tolist() == approx(
        [0.2, 0.2], abs=0.01
    )


def test_a_glitched_action_is_found_and_mended_and_a_kick_is_kept():
    seen, done = slides()
    missed, glitched = seen.copy(), done.copy()
    missed[2, 9, 0], glitched[5, 11, 1] = 5e4, -700
    clean, run = cloned(seen, done), cloned(missed, glitched)
    (finding,) = run.summary["demos_findings"]
    assert finding["code"] == "glitch" and "episode 5, step 11, column 1" in finding["message"]
    usual, error = (abs(acted(each.policy, seen) - done).mean(axis=(0, 1)) for each in (clean, run))
    assert error == approx(usual, rel=0.3) and usual.max() < abs(done).mean() / 10
    done[:, 20, 0] = 500
    assert cloned(seen, done, "agent.updates=1").summary["demos_repairs"] == []


@pytest.mark.parametrize(("lowest", "turn"), [(-np.pi, 2 * np.pi), (0, 2 * np.pi), (-180, 360)])
def test_an_angle_at_its_seam_is_cloned_there_also_when_exported(lowest, turn):
    seen, done = slides()
    angles = (
        (0.03 * turn * seen[..., :1] % turn) + lowest,
        (0.03 * turn * done[..., :1] % turn) + lowest,
    )
    seen, done = np.dstack([angles[0], seen[..., 1:]]), np.dstack([angles[1], done[..., 1:]])
    run = cloned(seen, done)
    taken = acted(run.policy, seen)
    errors = (taken - done)[..., 0] / turn
    assert abs(errors - errors.round()).max() < 0.015
    assert lowest <= taken[..., 0].min() < taken[..., 0].max() <= lowest + turn + 1e-4
    if lowest == 0:
        assert imitate("export", f"run={run.path}", "out=policy.onnx") == 0
        given = {"observations": seen[0].astype("f4")}
        (exported,) = onnxruntime.InferenceSession("policy.onnx").run(["actions"], given)
        np.testing.assert_allclose(exported, taken[0], atol=1e-3)


def test_a_quaternion_means_the_same_with_either_sign():
    def turned(by):
        halves = np.pi / 2 + 0.3 * by
        turns = np.dstack([np.cos(halves), np.sin(halves) * [0.6, 0, 0.8]])
        return turns * np.sign(turns[..., :1])

    seen, done = turned(slides()[0][..., :1]), turned(0.5 * slides()[0][..., :1] + 0.1)
    policy = cloned(seen, done).policy
    taken = acted(policy, seen)
    np.testing.assert_allclose(acted(policy, -seen), taken, atol=1e-6)
    assert np.linalg.norm(taken, axis=-1) == approx(1, abs=1e-5)
    assert abs((taken * done).sum(axis=-1)).min() > 0.998


def test_switches_one_hots_and_a_cosine_with_its_sine_are_no_rotations():
    rng, phases = np.random.default_rng(0), np.linspace(0, 9, 400)[:, None]
    switch, swing = np.pi * rng.choice([-1, 1], (400, 1)), np.pi * np.sin(phases)
    waves = np.hstack([np.cos(phases), np.sin(phases), 0 * phases, 0 * phases])
    noise = rng.uniform(-np.pi, np.pi, (400, 1))
    rows = np.hstack(
        [switch, swing, noise, waves, 9 + phases, np.eye(4)[rng.integers(4, size=400)]]
    )
    assert find_rotations([rows]) == ([], [])


def test_a_joint_that_is_never_used_may_be_parked_anywhere():
    seen, done = slides()
    ticks = 1.2 + 0.002 * np.random.default_rng(1).integers(2, size=(12, 40, 1))
    policy = cloned(np.dstack([seen, ticks, 0 * ticks]), done).policy
    usual, aside = (acted(policy, np.dstack([seen, ticks + by, 0 * ticks + by])) for by in (0, 0.3))
    assert abs(usual - done).mean() < abs(done).mean() / 10 and abs(aside - usual).max() < 1e-4


def test_a_small_number_that_matters_is_not_ignored():
    seen, done = slides()
    cue = 0.002 * np.random.default_rng(1).integers(2, size=(12, 40, 1))
    policy = cloned(seen := np.dstack([seen, cue]), done := done + 300 * cue).policy
    assert abs(acted(policy, seen) - done).mean() < 0.05


def test_act_refuses_what_it_cannot_mean():
    space = Dict({"eye": Box(0, 255, (8, 8, 3), np.uint8), "arm": Box(-1, 1, (2,))})
    policy = MlpPolicy(Spaces(space, Box(-1, 1)), 0.0, False)
    eye, arm = np.random.default_rng(0).integers(256, size=(8, 8, 3), dtype="u1"), np.zeros(2)
    assert policy.act({"eye": eye.astype(float), "arm": arm}) == policy.act(
        {"eye": eye, "arm": arm}
    )
    for wrong in (eye / 255, (eye > 99) * 1.0, eye.astype(int) - 128):
        with pytest.raises(ImitationError, match="from 0 to 255"):
            policy.act({"eye": wrong, "arm": arm})
    for act in (policy.act, lambda seen: policy.act_on_batch([seen])):
        with pytest.raises(ImitationError, match="NaN"):
            act({"eye": eye, "arm": [0, np.nan]})


@pytest.mark.parametrize("offset", [0.8, 50])
def test_a_clone_that_goes_on_from_another_reaches_the_new_range(offset):
    cloned(*slides(), out="before")
    seen, done = slides(offset=offset)
    run = cloned(seen, done, "init=before", out="after")
    assert abs(acted(run.policy, seen) - done).mean() < 0.04
    assert imitate("train", "resume=after", "agent.updates=310") == 0


@pytest.mark.parametrize("policy", ["mlp", "gmm"])
def test_a_recording_that_stops_in_motion_teaches_no_pause(policy):
    places = np.random.default_rng(0).uniform(-1, 0.8, (60, 1, 1)) + 0.02 * np.arange(10)[:, None]
    keys = [f"policy={policy}", "policy.chunk=8", "policy.execute=8", "agent.updates=500"]
    clone, place = cloned(places, places + 0.02, *keys).policy, np.float32([-0.7])
    for _ in range(56):
        place = clone.act(place)
    assert place[0] == approx(-0.7 + 56 * 0.02, abs=0.08)
