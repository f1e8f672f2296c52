"""The extra `robots`. It needs an environment of its own, so elsewhere most of these skip."""

from importlib.util import find_spec

import numpy as np
import pytest

from imitation.config.composition import compose_config
from imitation.config.inputs import build_environment
from imitation.experts import open_expert
from tests.support import imitate, summary_of

INSTALLED = all(map(find_spec, ("metaworld", "gymnasium_robotics", "gym_pusht")))
robots = pytest.mark.skipif(not INSTALLED, reason="It needs the extra robots.")
SCRIPTED = [
    *(f"env=metaworld env.task={task}-v3" for task in ("push", "door-open", "pick-place")),
    *(f"env=fetch env.task=Fetch{task}-v4" for task in ("Reach", "Push", "PickAndPlace")),
]


def environment_of(arguments):
    return build_environment(compose_config(arguments.split()))


def play(env, actor, seed, steps):
    """The observations, and whether the episode succeeded."""
    observations, succeeded = [env.reset(seed=seed)[0]], False
    for _ in range(steps):
        observation, *_, info = env.step(actor(observations[-1:])[0])
        observations.append(observation)
        succeeded |= bool(info.get("success") or info.get("is_success"))
    return observations, succeeded


@robots
@pytest.mark.parametrize("arguments", [*SCRIPTED, "env=pusht"])
def test_an_episode_depends_on_its_seed_alone(arguments):
    environment = environment_of(arguments)
    env, spaces = environment.make(), environment.spaces
    actions = spaces.actions.decode(np.full((1, spaces.actions.size), 0.3))
    first, other, again = (
        spaces.observations.encode(play(env, lambda _: actions, seed, 20)[0]) for seed in (1, 2, 1)
    )
    assert np.array_equal(first, again)
    goal = slice(3, 6) if "fetch" in arguments else slice(-3, None)  # In PushT, the block.
    assert not np.array_equal(first[0, goal], other[0, goal])


@robots
@pytest.mark.parametrize("arguments", SCRIPTED)
def test_the_scripted_expert_succeeds(arguments):
    environment = environment_of(arguments)
    env, expert = environment.make(), open_expert("scripted", environment)
    steps = min(200, environment.time_limit)
    assert all(play(env, expert, seed, steps)[1] for seed in range(5))


@robots
@pytest.mark.parametrize(
    "arguments", ["env=metaworld env.task=reach-v3", "env=fetch env.task=FetchReach-v4"]
)
def test_two_commands_lead_from_a_script_to_a_cloned_policy(arguments):
    task = arguments.split()
    assert (
        imitate(
            "record",
            *task,
            "expert=scripted",
            "episodes=20",
            "only_successful=true",
            "out=demos.npz",
        )
        == 0
    )
    assert imitate("train", *task, "agent=bc", "demos.path=demos.npz", "hydra.run.dir=run") == 0
    assert summary_of("run")["success_rate"] >= 0.8


@robots
@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("env=metaworld env.task=psuh-v3", "Did you mean: `push`?"),
        ("env=fetch env.task=FetchPsuh-v4", "Did you mean: `FetchPush`?"),
        ("env=pusht", "has no scripted expert"),
    ],
)
def test_a_mistake_is_explained(capsys, arguments, phrase):
    assert imitate("record", *arguments.split(), "expert=scripted", "out=demos.npz") == 1
    assert phrase in capsys.readouterr().err


@pytest.mark.skipif(INSTALLED, reason="The extra is installed.")
@pytest.mark.parametrize("preset", ["metaworld", "fetch", "pusht"])
def test_without_the_extra_it_is_named(capsys, preset):
    assert imitate("record", f"env={preset}", "expert=scripted", "out=demos.npz") == 1
    assert "imitation-hydra[robots]" in capsys.readouterr().err
