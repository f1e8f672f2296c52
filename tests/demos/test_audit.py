"""Each planted fault gives its own finding and no other, and the override repairs it."""

import cProfile
import pstats
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import yaml

from imitation.demos.description import as_lines
from imitation.demos.episodes import digest
from imitation.demos.keys import DemoKeys
from imitation.demos.selection import BUNDLED, open_demos
from imitation.envs import Environment
from tests.demo_files import d4rl, flags, flat, lengths_of, random_episodes, write_npz
from tests.support import scripted_episodes

ENVS = {
    **{"hopper": "Hopper-v5", "walker2d": "Walker2d-v5", "halfcheetah": "HalfCheetah-v5"},
    **{"ant": "Ant-v5", "cartpole": "CartPole-v1", "pendulum": "Pendulum-v1"},
    **{"mountaincar": "MountainCar-v0", "acrobot": "Acrobot-v1", "pendulum_ranked": "Pendulum-v1"},
}
MUJOCO, CLASSIC = list(ENVS)[:4], list(ENVS)[4:8]


@cache
def target(env):
    return Environment(ENVS[env])


@cache
def clean(env):
    return open_demos(DemoKeys(bundled=env)).episodes


def audited(env, tree, **keys):
    write_npz(Path("demos"), tree)
    return open_demos(DemoKeys(path=Path("demos"), **keys), target(env))


def codes(demos):
    return [finding.code for finding in demos.audit.findings]


def suggested(demos):
    (key, value), *_ = re.findall(
        r"demos\.(\w+)=([^\s]+?)[.,]?(?:\s|$)", demos.audit.findings[0].message
    )
    return {key: yaml.safe_load(value)}


def with_states(episodes, change):
    return d4rl(
        [
            replace(
                e,
                observations=change(e.observations),
                next_observations=change(e.next_observations),
            )
            for e in episodes
        ]
    )


def extra_column(episodes, rng):
    return with_states(episodes, lambda states: np.c_[states, np.ones(len(states))])


def hole(episodes, rng):
    tree = d4rl(episodes)
    tree[rng.choice(["observations", "rewards"])][rng.integers(len(tree["rewards"]))] = rng.choice(
        [np.nan, np.inf]
    )
    return tree


def unclipped(episodes, rng):
    tree = d4rl(episodes)
    return tree | {
        "actions": np.where(
            abs(tree["actions"]) > 0.999 * abs(tree["actions"]).max(),
            1.5 * tree["actions"],
            tree["actions"],
        )
    }


def one_flag(episodes, rng):
    return d4rl([replace(episode, terminated=True) for episode in episodes])


def unmarked(episodes, rng):
    return {key: d4rl(episodes)[key] for key in ("observations", "actions", "rewards")}


def unmarked_reset(episodes, rng):
    tree, row = d4rl(episodes), lengths_of(episodes).cumsum()[rng.integers(len(episodes) - 1)] - 1
    tree["terminals"][row] = tree["timeouts"][row] = False
    return tree


def unmarked_jump(episodes, rng):
    return {
        key: values for key, values in unmarked_reset(episodes, rng).items() if "next" not in key
    }


def copied(episodes, rng):
    return d4rl([replace(e, next_observations=e.observations) for e in episodes])


def vector_env_resets(episodes, rng):
    tree = d4rl(episodes)
    return tree | {"next_observations": np.roll(tree["observations"], -1, axis=0)}


def unit_actions(episodes, rng):
    return d4rl([replace(episode, actions=episode.actions / 2) for episode in episodes])


def one_hot(episodes, rng):
    return d4rl([replace(episode, actions=np.eye(3)[episode.actions]) for episode in episodes])


AT_RANDOM = (hole, unmarked_reset, unmarked_jump)
SMOOTH = ["hopper", "walker2d", "ant", "cartpole", "mountaincar"]
FAULTS = {  # The code, the envs, and whether the first override in the message removes the finding.
    extra_column: ("shape_mismatch", MUJOCO + CLASSIC, True),
    hole: ("non_finite", MUJOCO + CLASSIC, True),
    unclipped: ("actions_out_of_bounds", [*MUJOCO, "pendulum"], False),
    one_flag: ("timeout_flagged_terminal", [*MUJOCO, "cartpole", "pendulum"], True),
    unmarked: ("no_boundaries", [*MUJOCO, *CLASSIC[:3]], True),
    unmarked_reset: ("discontinuity", MUJOCO + CLASSIC, True),
    unmarked_jump: ("discontinuity", SMOOTH, True),
    copied: ("next_obs_is_obs", MUJOCO + CLASSIC, False),
    vector_env_resets: ("next_obs_is_reset", [*SMOOTH, "pendulum"], False),
    unit_actions: ("actions_rescaled", ["pendulum"], True),
    one_hot: ("actions_one_hot", ["mountaincar", "acrobot"], False),
}


@pytest.mark.parametrize("env", ENVS)
def test_clean_data_gives_no_finding_whole_or_in_part(env):
    assert codes(open_demos(DemoKeys(path=BUNDLED / f"{env}.npz"))) == []
    assert codes(audited(env, d4rl(clean(env)))) == []
    for episode in clean(env)[:5]:
        assert codes(audited(env, d4rl([episode]))) == []


@pytest.mark.parametrize("seed", range(5))
def test_noise_gives_no_finding(seed):
    write_npz(Path("demos"), d4rl(random_episodes(seed) * 9))
    assert codes(open_demos(DemoKeys(path=Path("demos")))) == []


@pytest.mark.parametrize(
    ("plant", "env"),
    [
        pytest.param(plant, env, id=f"{code}-{env}")
        for plant, (code, envs, _) in FAULTS.items()
        for env in envs
    ],
)
def test_a_planted_fault_gives_just_its_finding(plant, env):
    code, _, has_override = FAULTS[plant]
    for seed in range(2 if plant in AT_RANDOM else 1):
        tree = plant(clean(env), np.random.default_rng(seed))
        demos = audited(env, tree)
        assert codes(demos) == [code]
    if has_override:
        repaired = audited(env, tree, **suggested(demos))
        assert [f.code for f in repaired.audit.findings if f.severity != "info"] == []


@pytest.mark.parametrize("env", SMOOTH)
def test_splitting_at_jumps_recovers_the_episodes(env):
    demos = audited(env, unmarked(clean(env), None), split_at_jumps=True)
    assert demos.digest == digest(clean(env))
    assert all(episode.num_transitions == len(episode) - 1 for episode in demos.episodes)


@pytest.mark.parametrize("shift", [1, -1])
def test_shifting_gives_each_state_its_action_back(shift):
    episode = clean("hopper")[0]
    tree = d4rl([replace(e, actions=np.roll(e.actions, shift, 0)) for e in clean("hopper")])
    demos = audited("hopper", tree, shift_actions=shift)
    rows = slice(None, -1) if shift > 0 else slice(1, None)
    assert np.array_equal(demos.episodes[0].observations, episode.observations[rows])
    assert np.array_equal(demos.episodes[0].actions, episode.actions[rows])
    assert demos.digest == audited("hopper", tree).digest


def test_repairs_are_made_unless_they_are_turned_off():
    tree = one_flag(clean("hopper"), None) | {
        "next_observations": d4rl(clean("hopper"))["observations"]
    }
    repaired, untouched = audited("hopper", tree), audited("hopper", tree, repair=False)
    assert repaired.repairs == ["timeout_flagged_terminal", "next_obs_is_obs"]
    assert not any(episode.terminated for episode in repaired.episodes)
    assert np.array_equal(
        repaired.episodes[0].next_observations, clean("hopper")[0].observations[1:]
    )
    assert untouched.repairs == [] and all(episode.terminated for episode in untouched.episodes)


def test_without_flags_episodes_that_end_early_count_as_terminated():
    tree = unmarked(clean("mountaincar"), None) | {"lengths": lengths_of(clean("mountaincar"))}
    demos = audited("mountaincar", tree)
    assert codes(demos) == ["no_terminations"] and all(e.terminated for e in demos.episodes)
    cut = [episode.part(0, 300) for episode in clean("hopper")]
    assert codes(audited("hopper", unmarked(cut, None) | {"lengths": lengths_of(cut)})) == []


def test_a_discrete_action_that_the_env_lacks_is_an_error():
    tree = d4rl(clean("cartpole"))
    demos = audited("cartpole", tree | {"actions": tree["actions"] + 1})
    assert [finding.code for finding in demos.audit.errors] == ["actions_out_of_bounds"]


def found_in(tree, target=None):
    write_npz(Path("demos"), tree)
    return open_demos(DemoKeys(path=Path("demos")), target)


def ended_by_one_flag(episodes):
    return flat(episodes, "obs", "actions", "rewards", done=flags(episodes))


@pytest.mark.parametrize("env", [None, "pendulum"])
@pytest.mark.parametrize(("limit", "count"), [(120, 3), (64, 5), (75, 8), (199, 6)])
def test_episodes_that_pile_up_at_any_length_ran_out_of_time(limit, count, env):
    lengths = [limit] * count + [limit - 9]
    episodes = [e.part(0, n) for e, n in zip(clean("pendulum"), lengths, strict=False)]
    demos = found_in(ended_by_one_flag(episodes), env and target(env))
    assert codes(demos) == ["timeout_flagged_terminal"]
    assert [episode.terminated for episode in demos.episodes] == [False] * count + [True]


def test_episodes_of_one_length_may_truly_end():
    episodes = [replace(e.part(0, 120), terminated=True) for e in clean("pendulum")[:6]]
    short = [episode.part(0, 12) for episode in episodes]
    for tree in (d4rl(episodes), ended_by_one_flag(episodes[:1] * 6), ended_by_one_flag(short)):
        assert all(episode.terminated for episode in found_in(tree).episodes)


def test_many_short_episodes_take_no_more_calls_than_a_few_each():
    """Calls are counted, since time cannot be."""
    states = np.random.default_rng(0).normal(size=(2, 60_000, 3))
    tree = {"obs": states[0], "next_obs": states[1], "actions": states[0, :, 0]}
    tree |= {"rewards": np.ones(60_000), "done": np.ones(60_000, bool)}
    with cProfile.Profile() as profile:
        assert len(list(as_lines(found_in(tree)))) > 10
    assert pstats.Stats(profile).total_calls < 100 * 60_000


def test_an_angle_that_wraps_around_does_not_jump_but_a_reset_does():
    steps = np.cumsum(np.random.default_rng(0).normal(0, 0.002, (2000, 3)), axis=0) + 0.05
    states = np.cumsum(steps, axis=0) % (2 * np.pi)
    data = {"obs": states, "action": steps, "done": np.arange(2000) % 500 == 499}
    assert "discontinuity" not in codes(found_in(data))
    states[700:] = (states[700:] + 2.5) % (2 * np.pi)
    assert "discontinuity" in codes(found_in(data))


def test_a_quaternion_that_changes_sign_does_not_jump():
    halves = np.pi / 2 + 0.1 * np.sin(np.arange(900) / 40)
    turns = np.c_[np.cos(halves), np.outer(np.sin(halves), [0, 0.6, 0.8])]
    places = np.sin(np.arange(900)[:, None] / [31, 47, 59])
    data = {"obs": np.c_[places, turns * np.sign(turns[:, :1])], "action": places}
    assert found_in(data).audit.findings[0].severity == "info"
    assert codes(found_in(data | {"done": np.arange(900) % 300 == 299})) == [
        "timeout_flagged_terminal"
    ]


def test_a_slip_that_leaves_the_goal_alone_is_no_reset():
    rng = np.random.default_rng(1)
    slips = rng.normal(0, 0.2, (60, 15, 2)) * (rng.random((60, 15, 1)) < 0.04)
    places = rng.random((60, 1, 2)) + np.cumsum(slips + rng.normal(0, 0.001, slips.shape), axis=1)
    states = np.dstack([places, np.repeat(rng.random((60, 1, 2)), 15, axis=1)])
    data = {"obs": states, "actions": rng.normal(size=(60, 14, 2))}
    assert codes(found_in(data)) == []


def test_a_car_that_hits_the_wall_is_not_reset():
    swing = scripted_episodes("MountainCar-v0", lambda _, seen: 2 * int(seen[1] > 0), 12)
    assert min(each.observations[:, 0].min() for each in swing) < -1.199
    assert codes(found_in(d4rl(swing))) == []
    assert all(codes(found_in(d4rl([each]))) == [] for each in swing)
