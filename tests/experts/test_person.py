"""The parts behind the page: controls, the clock, the takes on disk, and the server."""

import json
from dataclasses import replace
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import gymnasium as gym
import numpy as np
import pytest
from filelock import FileLock
from gymnasium.spaces import Box, Discrete, MultiBinary, MultiDiscrete

from imitation import ImitationError, load_demos
from imitation.config.composition import compose_config
from imitation.config.inputs import build_environment
from imitation.envs import Environment
from imitation.envs.rendering import gl_variables
from imitation.experts.person.clock import Clock
from imitation.experts.person.controls import Controls, Hands
from imitation.experts.person.keys import PersonKeys
from imitation.experts.person.page import Page
from imitation.experts.person.take import Take
from imitation.experts.person.takes import Takes
from tests.any_space import Drawn
from tests.support import imitate
from tests.toys import Count

CARTPOLE = Environment("CartPole-v1")


@pytest.fixture(autouse=True)
def _variables_are_restored(monkeypatch):
    for name, value in gl_variables().items():
        monkeypatch.setenv(name, value)


def controls_for(space, **keys):
    def make():
        env = Count()
        env.action_space = space
        return gym.wrappers.TimeLimit(env, 5)

    return Controls(Environment("own", function=make), PersonKeys(**keys))


def held(*keys):
    return Hands(dict.fromkeys(keys, 1))


@pytest.mark.parametrize(
    ("preset", "actions"),
    [
        ("cartpole", {"left": 0, "right": 1, "left right": 1, "right left": 0, "": 1}),
        ("mountaincar", {"left": 0, "right": 2, "": 1}),
        ("acrobot", {"left": 2, "right": 0, "": 1}),
        ("pendulum", {"left": 2, "right": -2, "left right": 0, "": 0}),
        ("lunarlander", {"left": 1, "up": 2, "right": 3, "": 0}),
        ("pong", {"up": 2, "down": 3, "": 0}),
        ("minigrid", {"left": 0, "right": 1, "up": 2, "t": 5}),
    ],
)
def test_a_preset_has_its_own_keys(preset, actions):
    controls = Controls(build_environment(compose_config([f"env={preset}"])), PersonKeys())
    assert {keys: controls.action(held(*keys.split()), 1) for keys in actions} == actions
    assert controls.waits == (preset == "minigrid")


@pytest.mark.parametrize(
    "space",
    [
        *(Discrete(2), Discrete(5, start=-2), Discrete(60), MultiBinary(3)),
        *(MultiDiscrete([3, 2, 5]), MultiDiscrete([3] * 20), Box(-1, 3, (2, 2)), Box(-1, 1, (40,))),
        *(Box(-np.inf, np.inf, (2,)), Box(5, np.inf, (1,)), Box(0, 10, (2,), int)),
    ],
    ids=str,
)
def test_any_env_gets_keys_that_each_give_another_valid_action(space):
    controls = controls_for(space)
    keys = [key for key, _ in controls.legend(Count())]
    actions = [controls.action(held(key), controls.neutral) for key in keys]
    assert all(map(space.contains, [*actions, controls.action(Hands(), controls.neutral)]))
    assert len({np.asarray(each).tobytes() for each in actions}) == len(keys) > 1


def test_a_users_keys_give_amounts_and_a_number_without_a_rest_stays():
    controls = controls_for(Box(-2, 2, (3,)), keys=["a/none/d", "z/x"], strength=0.5)
    assert controls.action(Hands({"d": 0.5, "x": 1}), [1, 0, 1]).tolist() == [0.5, 2, 0]
    assert controls.action(Hands(), [1, 2, 1]).tolist() == [0, 2, 0]
    assert controls.legend(Count())[:2] == [("a", "action[0] = -2"), ("d", "action[0] = 2")]


def test_the_mouse_is_a_stick():
    action = controls_for(Box(-1, 1, (2,))).action(Hands(pointer=(0.25, 0)), [0, 0])
    assert action.tolist() == [-0.5, 1]


@pytest.mark.parametrize(
    ("drawing", "frames", "steps"), [(0.002, 30, 125), (0.1, 10, 125), (0.5, 2, 0.15 * 125 * 2)]
)
def test_steps_keep_real_time_unless_drawing_is_far_too_slow(drawing, frames, steps):
    clock, now, counts = Clock(rate=250, speed=0.5), 0.0, np.zeros(2)
    while now < 10:
        clock.stepped(now := max(now, clock.step_due))
        counts[1] += 1
        if clock.wants_frame(now):
            counts[0] += 1
            clock.drawn_at = now = now + drawing
    assert counts / 10 == pytest.approx([frames, steps], rel=0.15)
    assert clock.lags(now) == (steps < 125)


def take_of(environment, steps, succeeded=True):
    take = Take(environment, env := environment.make(), seed=steps)
    while len(take) < steps and not (take.terminated or take.truncated):
        take.step(env.action_space.sample(), by_person=True)
    return take.episode(succeeded, has_policy=False)


@pytest.mark.parametrize("name", ["mine.npz", "mine"])
def test_takes_are_added_changed_removed_continued_and_overwritten(name):
    def stored():
        return [(len(take), take.quality) for take in load_demos(name)]

    takes = Takes(path := Path(name), CARTPOLE)
    takes.put(0, take_of(CARTPOLE, 2))
    takes.put(1, second := take_of(CARTPOLE, 3))
    takes.put(1, replace(second, quality=0.0))
    takes.put(2, take_of(CARTPOLE, 1))
    takes.put(2, None)
    assert stored() == [(2, 1), (3, 0)]
    Takes(path, CARTPOLE).put(2, take_of(CARTPOLE, 4))
    anew = Takes(path, CARTPOLE, overwrite=True)
    assert stored() == [(2, 1), (3, 0), (4, 1)]
    anew.put(0, take_of(CARTPOLE, 5))
    assert stored() == [(5, 1)]
    assert np.load(path if path.is_file() else next(path.iterdir()))["success"].all()
    with pytest.raises(ImitationError, match=r"another env, CartPole-v1\. Choose another out="):
        Takes(path, Environment("CartPole-v1", kwargs={"sutton_barto_reward": True}))


@pytest.mark.parametrize("draw", range(20))
def test_going_on_keeps_the_earlier_takes_in_any_space(draw):
    environment = Environment("drawn", function=lambda: gym.wrappers.TimeLimit(Drawn(draw), 9))
    spaces, path = environment.spaces, Path("mine.npz")
    played = [take_of(environment, steps) for steps in (3, 1, 2)]
    for number, take in enumerate(played):
        Takes(path, environment).put(number, take)
    for take, read in zip(played, Takes(path, environment), strict=True):
        for name in ("observations", "next_observations", "actions"):
            encode = (spaces.actions if name == "actions" else spaces.observations).encode
            assert np.array_equal(encode(getattr(take, name)), encode(getattr(read, name)))


def test_only_the_newest_tab_at_the_right_address_is_heard():
    page, opener = Page(0), build_opener(ProxyHandler({}))

    def post(address=f"{page.address}event", **event):
        opener.open(address, json.dumps(event).encode()).close()

    assert page.server_address[0] == "127.0.0.1" and not page.is_watched
    with pytest.raises(HTTPError, match="404"):
        post(f"http://127.0.0.1:{page.server_port}/x/event", tab="a", command="open")
    with pytest.raises(HTTPError, match="400"):
        post(tab="a", command="press", held={"left": 7})
    for name, command in (("a", "open"), ("b", "open"), ("a", "stop"), ("b", "end")):
        post(tab=name, command=command)
    page.stop()
    assert [page.next_event(0).command for _ in range(3)] == ["open", "open", "end"]


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("person.keys=[a/d,w/s]", "Give one for each of its numbers"),
        ("person.keys=[a/s/d]", "Give at most 2"),
        ("person.keys=[a/r]", "cannot have r"),
        ("person.keys=[a/a]", "has a 2 times"),
        ("person.speed=0", "person.speed=0 is not valid"),
        ("person.sped=1", "person.speed"),
        ("person.device=nowhere:f", "Cannot import"),
        ("noise=0.1", "noise= is not for expert=person"),
        ("out=theirs.npz", "holds no takes of a person"),
        ("out=notes", "notes is in the way"),
        ("out=busy.npz", "Another command is recording"),
        ("env=gym env.id=tests.toys:Count-v0", "render"),
        ("expert=scripted person.speed=1", "person.speed is for expert=person"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_lost(capsys, arguments, phrase):
    for name in ("theirs.npz", "notes"):
        Path(name).write_text("kept")
    given = dict(a.split("=") for a in f"env=cartpole expert=person out=a.npz {arguments}".split())
    with FileLock(".busy.npz.lock"):
        assert imitate("record", *map("=".join, given.items())) == 1
    assert phrase in capsys.readouterr().err
    assert Path("theirs.npz").read_text() == Path("notes").read_text() == "kept"


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("expert=person", "asks no expert"),
        ("agent=dagger expert=person env.num_envs=2", "A person watches one env"),
        ("agent=dagger expert=person agent.expert_steps=5", "a person chooses when to act"),
        ("person.speed=0.5", "no person plays"),
    ],
)
def test_a_run_refuses_what_does_not_go_with_a_person(capsys, arguments, phrase):
    assert imitate("train", "env=cartpole", *arguments.split()) == 1
    assert phrase in capsys.readouterr().err


SEEN = []


def device(observation):
    SEEN.append(observation[0])
    return 0.0


def test_a_function_is_given_one_episode_at_a_time():
    task = ["env.id=tests.toys:Count-v0", "+env.kwargs.ends_at=3", "episodes=2", "out=a.npz"]
    assert imitate("record", *task, f"expert={__name__}:device") == 0
    assert SEEN == [0, 1, 2, 0, 1, 2]
