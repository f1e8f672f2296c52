"""What a run does by itself where the env reports success."""

from pathlib import Path

import pytest

from imitation.demos.native import save_demos
from tests.support import build, scripted_episodes, toy


def task(name="Park"):
    episodes = scripted_episodes(f"tests.toys:{name}-v0", lambda env, _: env.best(), 2)
    save_demos(Path("shown.npz"), episodes)
    return [*toy(name), "demos.path=shown.npz"]


@pytest.mark.parametrize(
    ("name", "updates"), [("Park", (10000, 10000)), ("Approach", (2000, 1000))]
)
def test_cloning_takes_longer(name, updates):
    cloned, warmed = build(*task(name), "agent=bc").agent, build(*task(name)).agent
    assert (cloned.offline_updates, warmed.warm_start_updates) == updates
    assert build(*task(name), "agent=bc", "agent.updates=5").agent.offline_updates == 5


@pytest.mark.parametrize(
    ("overrides", "is_frozen"),
    [
        ("agent=sac", True),
        ("agent=td3 reward_model=success", True),
        ("agent.residual=false", False),
        ("agent=ppo", False),
        ("guidance=none", False),
        ("reward_model=airl", False),
        ("reward_model=env guidance=bc", False),
        ("demos.fields.actions=[]", False),
    ],
)
def test_a_clone_is_frozen_and_corrected_wherever_the_run_imitates_and_can(overrides, is_frozen):
    assert build(*task(), *overrides.split()).method.endswith("+residual") == is_frozen


def test_elsewhere_it_is_trained_further():
    assert build(*task("Approach")).method == "gail+proximity+bc"


def test_practice_and_trials_leave_out_the_waiting_and_evaluations_do_not():
    algorithm = build(*task())
    assert algorithm.environment.training_horizon == algorithm.plan.trials.longest < 100
    assert algorithm.environment.time_limit == 200
    uncut = build(*task(), "env.training_time_limit=null")
    assert uncut.environment.training_horizon == uncut.plan.trials.longest == 200
