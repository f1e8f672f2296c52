"""The methods that start from something other than states and actions, each beside a control."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np

from benchmarks.demonstrators import EXPERTS, LAKE, lake_episodes
from benchmarks.lake import visit_distance
from benchmarks.plan import FEW, FINAL_EVALUATION, Plan, Setting
from benchmarks.sections.methods import from_five_episodes
from imitation import Episode, Policy, load_demos, load_policy
from imitation.config.composition import compose_config
from imitation.config.inputs import build_environment
from imitation.demos.episodes import mean_return
from imitation.demos.selection import BUNDLED
from imitation.training.evaluation import ReferenceReturns, RolloutWorker, evaluate

STATES_ALONE = "demos.fields.actions=[]"


def dagger(plan: Plan) -> Iterator[Setting]:
    for env in ("hopper", "walker2d"):
        task = [f"env={env}", "demos.episodes=1", *FINAL_EVALUATION]
        asking = ["agent=dagger", f"expert={EXPERTS.resolve() / env}.safetensors", "steps=10000"]
        yield plan.train(env, "DAgger, 10,000 labels", [*task, *asking], FEW)
        yield plan.train(env, "Cloning the episode", [*task, "agent=bc"], 1)


def preferences(plan: Plan) -> Iterator[Setting]:
    task = ["env=pendulum", "reward_model=preferences", "steps=15000", *FINAL_EVALUATION]
    for teacher, mistakes in (("Exact", 0), ("Wrong once in ten", 0.1), ("A coin", 0.5)):
        overrides = [*task, f"reward_model.mistake_rate={mistakes}"]
        yield plan.train(teacher, "400 answers", overrides, 1 if mistakes == 0.5 else FEW)


def no_env(plan: Plan) -> Iterator[Setting]:
    for env in ("cartpole", "acrobot"):
        episode = _bundled(env)[0]
        shuffled = np.random.default_rng(0).permutation(np.asarray(episode.actions))
        for column, agent, shown, seeds in (
            ("iq, no env", "iq", episode, FEW),
            ("iq, actions shuffled", "iq", replace(episode, actions=shuffled), 1),
            ("bc, no env", "bc", episode, 1),
        ):
            overrides = ["env=none", f"agent={agent}", f"demos.path={plan.saved(env, [shown])}"]
            yield plan.train(env, column, [*overrides, *FINAL_EVALUATION], seeds)


def lake(plan: Plan) -> Iterator[Setting]:
    episodes = lake_episodes(200)
    for count in (200, 5):
        task = ["env=gym", f"env.id={LAKE}", "reward_model=mce"]
        task.append(f"demos.path={plan.saved('lake', episodes[:count])}")
        yield plan.train(f"{count} episodes", "mce", task, 1)
        yield plan.train(f"{count} episodes", "A flat reward", [*task, "reward_model.updates=1"], 1)


def bco(plan: Plan) -> Iterator[Setting]:
    for count in (5, 10):
        row, task = f"pendulum, {count} episodes", ["env=pendulum", f"demos.episodes={count}"]
        cloning = [*task, "agent=bco", STATES_ALONE, "steps=10000", *FINAL_EVALUATION]
        yield plan.train(row, "bco", cloning, FEW)
        jumbled = plan.saved("pendulum", [*map(_jumbled, _bundled("pendulum")[:count])])
        control = [*cloning, f"demos.path={jumbled}", "demos.verify=false"]
        yield plan.train(row, "bco, states shuffled", control, 1)
        yield plan.train(row, "bc, true actions", [*task, "agent=bc", *FINAL_EVALUATION], 1)


def transport(plan: Plan) -> Iterator[Setting]:
    for method, seeds in (("ot", FEW), ("proximity", 1)):
        task = [*from_five_episodes("hopper"), STATES_ALONE, f"reward_model={method}"]
        yield plan.train("hopper, states alone", method, task, seeds)


def scores_afterwards(setting: Setting) -> list[float]:
    """Of policies that never saw the env which their row names."""
    environment = build_environment(compose_config([f"env={setting.row}"]))
    anchors = ReferenceReturns.measure(environment, mean_return(_bundled(setting.row)[:1]))
    with closing(RolloutWorker(environment, seed=0)) as player:
        return [evaluate(policy, player, 10, anchors)["score"] for policy in _policies(setting)]


def visit_distances(setting: Setting) -> list[float]:
    return [*map(visit_distance, _policies(setting))]


def _jumbled(episode: Episode) -> Episode:
    """The same states, in an order that tells nothing of the actions."""
    states = np.random.default_rng(0).permutation(np.asarray(episode.observations))
    return replace(episode, observations=states, next_observations=np.roll(states, -1, axis=0))


def _bundled(env: str) -> list[Episode]:
    return load_demos(BUNDLED / f"{env}.npz")


def _policies(setting: Setting) -> list[Policy]:
    return [load_policy(job.folder) for job in setting.jobs if job.result()]
