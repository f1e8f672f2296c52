"""The env decides where episodes end and why, and what a score's reference is."""

import json
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from pytest import approx

from imitation.demos.native import save_demos
from tests.demo_files import d4rl, flags, flat, lengths_of
from tests.support import TINY, imitate, imitate_without_torch, scripted_episodes, summary_of, toy
from tests.verifying.planting import assert_same, clean, codes, verified


def plain(episodes, **others):
    return flat(episodes, "obs", "actions", "rewards", **others)


def sealed(count=6, **kwargs):
    return scripted_episodes("Sealed-v0", lambda env, _: env.best(), count, **kwargs)


@pytest.mark.parametrize("name", ["cartpole", "pendulum", "acrobot", "mountaincar", "hopper"])
def test_episodes_without_marks_are_split_at_the_resets_and_score_as_marked_ones(name):
    demos, episodes = verified(plain(clean(name)), f"env={name}"), clean(name)
    assert demos.repairs[0] == "no_boundaries" and not demos.audit.errors
    assert_same(demos.episodes, episodes)
    assert [e.terminated for e in demos.episodes] == [e.terminated for e in episodes]
    assert demos.reference_return == approx(np.mean([e.rewards.sum() for e in episodes]), rel=1e-5)


def test_so_they_are_where_only_a_fit_judges():
    assert_same(verified(plain(episodes := sealed()), *toy("Sealed")).episodes, episodes)


def test_one_missing_mark_is_found_too():
    tree = d4rl(clean("cartpole"))
    tree["timeouts"][499] = False
    assert [*map(len, verified(tree, "env=cartpole").episodes)] == [500] * 5


def test_what_the_env_cannot_split_is_refused_with_the_override():
    episodes = scripted_episodes("Match-v0", lambda env, seen: env.best(seen), 12)
    assert [*map(len, verified(plain(episodes), *toy("Match")).episodes)] == [10] * 12
    (error,) = verified(plain([episodes[0].part(0, 7), *episodes]), *toy("Match")).audit.errors
    assert error.code == "no_boundaries" and "demos.episode_length=[STEPS," in error.message


def test_one_long_recording_stays_one_and_its_reference_is_cut_to_the_time_limit():
    (episode,) = scripted_episodes(
        "Pendulum-v1", lambda _, seen: -seen[2:] / 9, 1, max_episode_steps=600
    )
    demos = verified(plain([episode]), "env=pendulum")
    assert codes(demos) == ["longer_than_limit"] and len(demos.episodes[0]) == 600
    assert demos.reference_return == approx(episode.rewards[:200].sum(), rel=1e-5)


def test_episodes_that_were_stopped_early_do_not_count_for_the_reference():
    first, second = clean("hopper")
    assert verified([first, second.part(0, 200)], "env=hopper").reference_return == approx(
        first.rewards.sum(), rel=1e-5
    )
    demos = verified([first.part(0, 300), second.part(0, 200)], "env=hopper")
    assert demos.reference_return is None and codes(demos) == ["shorter_than_limit"]


@pytest.mark.parametrize("marks", ["lengths", "done"])
def test_a_recording_that_a_person_stopped_did_not_terminate(marks):
    episodes = [e.part(0, 600 + 57 * n) for n, e in enumerate(clean("hopper") * 2)]
    given = lengths_of(episodes) if marks == "lengths" else flags(episodes)
    demos = verified(plain(episodes, **{marks: given}), "env=hopper")
    assert codes(demos) == ["recording_stopped"] and not any(e.terminated for e in demos.episodes)


def test_nor_did_it_in_an_env_that_never_ends_an_episode():
    episodes = [episode.part(0, 35 + 4 * n) for n, episode in enumerate(sealed())]
    demos = verified(plain(episodes, lengths=lengths_of(episodes)), *toy("Sealed"))
    assert codes(demos) == ["recording_stopped"] and not any(e.terminated for e in demos.episodes)


def test_falls_are_told_from_stops_one_by_one():
    falls = scripted_episodes("CartPole-v1", lambda _, seen: int(seen[2] > 0), 3)
    episodes = [*falls, clean("cartpole")[0].part(0, 311), clean("cartpole")[1]]
    demos = verified(
        plain(episodes, lengths=lengths_of(episodes)), "env=cartpole", "demos.select=all"
    )
    assert [episode.terminated for episode in demos.episodes] == [True] * 3 + [False] * 2


def test_a_stale_first_observation_is_left_out():
    stale = [
        replace(e, observations=np.r_[e.observations[700:701], e.observations[1:]])
        for e in clean("hopper")
    ]
    demos = verified(stale, "env=hopper")
    assert demos.repairs == ["discontinuity"]
    assert_same(demos.episodes, clean("hopper"), slice(1, None))


def replayed(capsys, episodes, *env):
    save_demos(path := Path("demos.npz"), episodes)
    capsys.readouterr()
    assert imitate("check", f"demos.path={path}", "format=json", *env) == 0
    return json.loads(capsys.readouterr().out)["replay"]


def test_check_replays_the_actions_and_counts_their_successes(capsys):
    def sometimes(env, seen):
        return env.best() if seen[2] > 0 else np.zeros(2, "f4")

    episodes = scripted_episodes("Park-v0", sometimes, 12)
    share = np.mean([episode.observations[0, 2] > 0 for episode in episodes])
    mean = np.mean([episode.rewards.sum() for episode in episodes])
    for start in (0, 2):  # From the seeds' own starts, and from states that the env is put in.
        result = replayed(capsys, [each.part(start, 200) for each in episodes], *toy("Park"))
        assert 0 < share < 1 and result["success_rate"] == approx(share)
        assert (result["episodes"], result["followed"]) == (12, 12)
    assert replayed(capsys, episodes, *toy("Park"))["return_mean"] == approx(mean, rel=1e-4)


def test_a_rate_that_cannot_be_known_is_not_given(capsys):
    result = replayed(capsys, [each.part(3, 60) for each in sealed()], *toy("Sealed"))
    assert (result["episodes"], result["success_rate"]) == (0, None)
    text = imitate_without_torch("check", "demos.path=demos.npz", *toy("Sealed")).stdout
    assert "replay: not possible" in text


def test_a_run_records_the_repairs_and_resumes_with_them():
    late = [replace(e, actions=np.roll(e.actions, 1, 0)) for e in clean("pendulum")]
    np.savez("demos.npz", **plain(late))
    assert (
        imitate("train", "env=pendulum", *TINY["bc"], "demos.path=demos.npz", "hydra.run.dir=run")
        == 0
    )
    assert summary_of("run")["demos_repairs"] == ["actions_shifted", "no_boundaries"]
    assert summary_of("run")["demos_episodes"] == 6
    assert imitate("train", "resume=run", "agent.updates=30") == 0


def test_failures_alone_are_no_reference():
    stopped = [each.part(0, 200) for each in clean("cartpole")]
    fall = scripted_episodes("CartPole-v1", lambda *_: 1, 1)
    demos = verified([*stopped, *fall], "env=cartpole")
    assert demos.reference_return is None and codes(demos, "info") == ["shorter_than_limit"]


class Dwell(gym.Env):
    """It ends once the point has stayed near 0 for six steps, which the state does not show."""

    observation_space, action_space = gym.spaces.Box(-9, 9, (1,)), gym.spaces.Box(-1, 1, (1,))

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.place, self.held = self.np_random.uniform(1, 2, 1), 0
        return self.place.astype("f4"), {}

    def step(self, action):
        self.place = self.place + 0.2 * action
        self.held = self.held + 1 if abs(self.place[0]) < 0.05 else 0
        return self.place.astype("f4"), 0.0, self.held > 5, False, {}


gym.register("Dwell-v0", Dwell, max_episode_steps=100)


def test_a_flag_is_believed_if_a_replay_ends_there_too():
    held = scripted_episodes("Dwell-v0", lambda _, seen: np.clip(-3 * seen, -1, 1), 6)
    tree = d4rl(held)
    tree["dones"] = tree.pop("terminals") | tree.pop("timeouts")
    demos = verified(tree, "env=gym", "env.id=Dwell-v0")
    assert demos.repairs == [] and all(each.terminated for each in demos.episodes)
