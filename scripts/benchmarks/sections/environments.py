"""The presets that have no bundled demonstrations. Each imitates an expert that is made here."""

import sys
from collections.abc import Iterator
from importlib.util import find_spec

from benchmarks.jobs import Job
from benchmarks.plan import (
    DEMOS,
    DRIVERS,
    FEW,
    FINAL_EVALUATION,
    GUIDED,
    LONG_GUIDED,
    UNGUIDED,
    Plan,
    Setting,
    recording,
)

# Learning from an env's own reward still takes settings for the task.
EXPERT_SETTINGS = {
    "lunarlander": [
        *("steps=400000", "agent.gamma=0.995", "agent.learning_rate=1e-3"),
        *("agent.epsilon_decay_steps=15000", "agent.average_rate=0.003"),
    ],
    "bipedalwalker": [
        *("steps=200000", "agent.gamma=0.98", "agent.n_step=5", "env.training_time_limit=400"),
        "env.training_wrappers=[{_target_:imitation.envs.DropFallPenalty,_partial_:true,penalty:95}]",
    ],
    "humanoid": [
        *("steps=1100000", "policy.hidden_sizes=[256,256]", "agent.critic_hidden_sizes=[256,256]"),
        *("agent.actor_learning_rate=5e-4", "agent.critic_learning_rate=1e-3", "agent.tau=0.01"),
        *("agent.updates_per_step=0.25", "agent.start_steps=5000"),
    ],
}


def box2d(plan: Plan) -> Iterator[Setting]:
    for env, agent, episodes in (("lunarlander", "dqn", 50), ("bipedalwalker", "sac", 20)):
        row, task = f"{env}, {agent}", [f"env={env}", f"agent={agent}", *FINAL_EVALUATION]
        task += ["schedule.final_episodes=30"]
        learn = [*task, "reward_model=env", *EXPERT_SETTINGS[env]]
        yield (expert := plan.train(row, "expert", learn, 1))
        demos = recording(expert, episodes)
        task += [f"demos.path={demos.folder / DEMOS}", "experiment=gail"]
        yield plan.train(row, UNGUIDED, task, FEW).after(demos)
        yield plan.train(row, "constant", [*task, "reward_model=constant"], 1).after(demos)


def pong(plan: Plan) -> Iterator[Setting]:
    if found := pong_task(plan):
        demos, task = found
        yield plan.train("pong", GUIDED, task, 1).after(demos)
        yield plan.train("pong", "bc", [*task, "agent=bc"], 1).after(demos)


def pong_task(plan: Plan) -> tuple[Job, list[str]] | None:
    """The job that records it, and the keys of a run on that. None without the extra `atari`."""
    command = [sys.executable, DRIVERS.parents[1] / "record_pong.py", DEMOS]
    (demos,) = plan.setting("pong", "demos", command, 1).jobs
    keys = ["env=pong", f"demos.path={demos.folder / DEMOS}", *FINAL_EVALUATION]
    return (demos, keys) if find_spec("ale_py") else None


def minigrid(plan: Plan) -> Iterator[Setting]:
    return _with_and_without_bonus(plan, "minigrid", "experiment=minigrid_ngu")


def r2d2(plan: Plan) -> Iterator[Setting]:
    return _with_and_without_bonus(plan, "r2d2", "env=minigrid", "agent=r2d2", "reward_model=ngu")


def _with_and_without_bonus(plan: Plan, row: str, *method: str) -> Iterator[Setting]:
    task = [*method, *FINAL_EVALUATION, "schedule.final_episodes=50"]
    yield plan.train(row, "ngu", task, FEW)
    control = [*task, "reward_model.weight=0", "reward_model.frozen=true"]
    yield plan.train(row, "no bonus", control, FEW)


def hardcore(plan: Plan) -> Iterator[Setting]:
    """About three hours."""
    task = ["experiment=tianshou_hardcore", "schedule.evaluate_every=250000"]
    task += ["schedule.episodes=10", "schedule.final_episodes=50"]
    yield plan.train("hardcore", "expert", task, 1)


def ported(plan: Plan) -> Iterator[Setting]:
    """Other libraries' settings of GAIL, on the bundled demonstrations."""
    for name, steps in (("rl_toolkit_halfcheetah", 5_000_000), ("di_engine_walker2d", 1_000_000)):
        task = [f"experiment={name}", f"steps={steps}", f"schedule.evaluate_every={steps // 20}"]
        yield plan.train(name, "gail", [*task, "schedule.episodes=10"], 1)


def humanoid(plan: Plan) -> Iterator[Setting]:
    """About an hour for the expert, and another for its imitator."""
    schedule = ["schedule.evaluate_every=50000", "schedule.episodes=5"]
    learn = ["env=humanoid", "reward_model=env", *EXPERT_SETTINGS["humanoid"], *schedule]
    yield (expert := plan.train("humanoid", "expert", learn, 1))
    demos = recording(expert, episodes=10)
    task = ["env=humanoid", f"demos.path={demos.folder / DEMOS}", "demos.episodes=1"]
    task += ["demos.drop_episodes=[0]"]  # The published expert falls in that one.
    yield plan.train("humanoid", LONG_GUIDED, [*task, *schedule, "steps=700000"], 1).after(demos)
    yield plan.train("humanoid", GUIDED, [*task, *FINAL_EVALUATION], 1).after(demos)
    yield plan.train("humanoid", "bc", [*task, "agent=bc"], 1).after(demos)
