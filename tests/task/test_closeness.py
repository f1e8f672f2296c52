import math
from dataclasses import replace

import numpy as np
import pytest
from gymnasium.spaces import Box
from pytest import approx

from imitation import Episode, Spaces
from imitation.task.closeness import Closeness
from imitation.task.trajectories import Trajectories
from tests.support import TINY, imitate, rows_of, summary_of

LINE = Spaces(Box(-9, 9, (1,)), Box(-1, 1, (1,))).observations


def episode(*states, terminated=False):
    rows = np.float32(states)[:, None]
    return Episode(rows, None, None, rows[1:], terminated)


SHOWN = episode(-1, 1, -1, 1)  # Its deviation is 1, so distances are as they stand.


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        (SHOWN, 1),
        (episode(-2, 2, -2, 2), math.exp(-1)),
        (episode(1, 1, 1, 1), math.sqrt((1 + math.exp(-2)) / 2)),
        (episode(-1, 1, terminated=True), 0.5),
    ],
    ids=["the same", "beside it", "standing still", "falling halfway"],
)
def test_worked_numbers(own, expected):
    assert Closeness(Trajectories([SHOWN], LINE), 4).of(own) == approx(expected, abs=1e-6)


def test_where_the_expert_ends_its_episodes_a_crash_and_hovering_both_fall_short():
    closeness = Closeness(Trajectories([landing := replace(SHOWN, terminated=True)], LINE), 16)
    assert closeness.of(landing) == approx(1, abs=1e-6)
    assert closeness.of(episode(1, 1, -1, terminated=True)) == approx(math.exp(-2), abs=1e-6)
    assert closeness.of(episode(-1, 1, terminated=True)) == approx(2 / 3, abs=1e-6)
    assert closeness.of(episode(*[-1, 1] * 8)) == approx(0.5 * math.sqrt(4 / 16), abs=1e-6)


def test_the_experts_own_is_that_of_each_demonstration_beside_the_others():
    shown = [episode(-1, 1), episode(-1, 1), episode(-1, -1), episode(1, 1)]
    half = math.sqrt((1 + math.exp(-2)) / 2)
    assert Closeness(Trajectories(shown, LINE), 2).of_expert == approx((1 + half) / 2, abs=1e-6)


def test_it_needs_no_reward(pendulum_run):
    wrappers = "env.wrappers=[{_target_:tests.toys.ScrambledReward,_partial_:true,all_nan:true}]"
    assert imitate("train", "env=pendulum", *TINY["sac"], wrappers, "hydra.run.dir=blind") == 0
    closeness = summary_of("blind")["closeness"]
    assert 0 < closeness == summary_of(pendulum_run)["closeness"] < 1
    assert rows_of("blind")[-1]["eval/closeness"] == closeness
