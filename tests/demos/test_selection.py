import numpy as np
import pytest
from gymnasium.spaces import Box

from imitation.data.spaces import Spaces
from imitation.demos.episodes import mean_return
from imitation.demos.keys import DemoKeys
from imitation.demos.reading import load_demos
from imitation.demos.selection import BUNDLED, open_demos
from imitation.task.buffer import DemoBuffer
from tests.demo_files import without_last
from tests.support import CPU, ROOT, build, scripted_episodes

SPACES = Spaces(Box(0, np.inf, (1,)), Box(-1, 1, (1,)))


def counting(**kwargs):
    return scripted_episodes("Count-v0", lambda env, state: np.float32([0]), 2, **kwargs)


def test_a_stride_keeps_true_successors_and_stops_n_step_returns():
    demos = DemoBuffer(counting(), 2, SPACES, CPU)
    rows = demos[demos.newest()]
    assert rows.observations.flatten().tolist() == [0, 2, 4] * 2
    assert rows.next_observations.flatten().tolist() == [1, 3, 5] * 2
    assert demos.following(demos.newest(), 3)[1].tolist() == [1] * 6


def test_n_step_returns_stop_at_the_end_of_a_demonstration():
    demos = DemoBuffer(counting(), 1, SPACES, CPU)
    assert demos.following(demos.newest(), 3)[1].tolist() == [3, 3, 3, 2, 1] * 2


def test_a_step_with_no_next_observation_is_no_transition():
    demos = DemoBuffer(without_last(counting(ends_at=4)), 1, SPACES, CPU)
    rows = demos.all()
    assert rows.next_observations.flatten().tolist() == [1, 2, 3] * 2
    assert rows.truncated.tolist() == [False, False, True] * 2 and not rows.terminated.any()
    assert demos.termination_rate() == 1 / 4


@pytest.mark.parametrize("stride", [1, 2, 3])
def test_thinning_does_not_change_how_often_the_expert_terminates(stride):
    assert DemoBuffer(counting(ends_at=4), stride, SPACES, CPU).termination_rate() == 1 / 4


def test_the_reference_is_the_whole_file_whatever_is_chosen():
    chosen = open_demos(DemoKeys(bundled="hopper", episodes=2, stride=10))
    assert len(chosen.episodes) == 2
    assert chosen.reference_return == mean_return(load_demos(BUNDLED / "hopper.npz"))


def test_the_default_is_one_bundled_episode_but_all_of_a_users_file():
    path = BUNDLED / "hopper.npz"
    assert len(build().demonstrations.episodes) == 1
    assert len(build(f"demos.path={path}").demonstrations.episodes) == len(load_demos(path)) > 1


@pytest.mark.parametrize(
    ("env", "least"),
    [
        *[("hopper", 3000), ("walker2d", 4000), ("ant", 4000), ("halfcheetah", 7000)],
        *[("cartpole", 499), ("pendulum", -200), ("acrobot", -100), ("mountaincar", -120)],
    ],
)
def test_the_bundled_demonstrations_fit_their_env_and_are_expert(env, least):
    assert build(f"env={env}").demonstrations.reference_return > least


def test_the_bundled_data_stays_under_ten_megabytes():
    files = [*BUNDLED.iterdir(), *(ROOT / "scripts" / "experts").rglob("*")]
    assert sum(path.stat().st_size for path in files) < 10e6
