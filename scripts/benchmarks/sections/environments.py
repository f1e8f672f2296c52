"""The presets that have no bundled demonstrations. Each imitates an expert that is made here."""

import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec

from benchmarks.jobs import Job
from benchmarks.plan import (
    DEMOS,
    DRIVERS,
    FEW,
    FINAL_EVALUATION,
    GUIDED,
    Plan,
    Setting,
    recording,
)

FRESH_WORLD = "{_target_:imitation.envs.FreshWorld,_partial_:true}"
THRICE = "{_target_:imitation.envs.ActionRepeat,_partial_:true,times:3}"
MILD_FALL = "{_target_:imitation.envs.DropFallPenalty,_partial_:true,penalty:90}"
ENDLESS = "{_target_:benchmarks.drivers.hardcore.EndlessCourse,_partial_:true}"
# Learning a hard task from the env's own reward still takes settings.
LARGE_SAC = [
    *("reward_model=env", "guidance=none", "bfloat16=true", "agent.gamma=0.99", "agent.tau=0.01"),
    *("policy.hidden_sizes=[256,256]", "agent.critic_hidden_sizes=[256,256]"),
    *("agent.actor_learning_rate=5e-4", "agent.critic_learning_rate=1e-3"),
    *("agent.updates_per_step=0.25", "agent.start_steps=5000", "agent.average_rate=0.001"),
]
PATIENT = [
    *("steps=600000", "keep=last", "agent.gamma=0.99", "env.training_time_limit=null"),
    *(f"env.training_wrappers=[{ENDLESS}]", "demos.terminated=false"),
]
TEN_GAMES = "schedule.final_episodes=10"
OPENING = 200  # Steps of Pong, in which the demonstrator wins about two points.
FINE_TUNING = [
    *("steps=250000", "keep=last", f"env.training_time_limit={OPENING}", "bfloat16=true"),
    *("agent.gamma=0.98", "agent.n_step=3", "agent.average_rate=0.005"),
    *("agent.epsilon_decay_steps=1000", "agent.epsilon_end=0.02"),
    *("guidance.batch_size=16", "guidance.cloning_weight=10"),
]
BY_LOGIT = [
    *("reward_model=gail", "reward_model.reward_type=airl", "reward_model.train_every=64"),
    *("reward_model.updates=1", "reward_model.batch_size=32"),
]


def pong(plan: Plan) -> Iterator[Setting]:
    if found := pong_task(plan):
        demos, task = found
        longer = [*task, TEN_GAMES, "agent=bc", "agent.updates=20000", "demos.held_out=0"]
        yield plan.train("pong", "bc, eight games", longer, 1).after(demos)
        yield from _from_one_game(plan, demos, task)


def pong_games(plan: Plan) -> Iterator[Setting]:
    """A game is won or lost by its start, so it takes many to tell policies apart."""
    for trained in _from_one_game(plan, *found) if (found := pong_task(plan)) else ():
        command = [sys.executable, DRIVERS / "pong_games.py", trained.column, trained.run, OPENING]
        yield plan.setting(trained.column, "games", command, 1).after(trained)


def _from_one_game(plan: Plan, demos: Job, task: list[str]) -> Iterator[Setting]:
    task = [*task, TEN_GAMES, "demos.episodes=1"]
    yield (clone := plan.train("pong", "bc", [*task, "agent=bc"], 1).after(demos))
    task += [f"init={clone.run}", *FINE_TUNING]
    yield plan.train("pong", "gail+bc", [*task, *BY_LOGIT], 1).after(clone)
    yield plan.train("pong", "constant+bc", [*task, "reward_model=constant"], 1).after(clone)


def pong_task(plan: Plan) -> tuple[Job, list[str]] | None:
    """The job that records it, and the keys of a run on that. None without the extra `atari`."""
    command = [sys.executable, DRIVERS.parents[1] / "record_pong.py", DEMOS]
    (demos,) = plan.setting("pong", "demos", command, 1).jobs
    keys = ["env=pong", f"demos.path={demos.folder / DEMOS}", *FINAL_EVALUATION]
    return (demos, keys) if find_spec("ale_py") else None


def hardcore(plan: Plan) -> Iterator[Setting]:
    """About an hour."""
    task = ["env=bipedalwalker_hardcore", f"env.wrappers=[{FRESH_WORLD},{THRICE}]"]
    task += ["schedule.final_episodes=100"]
    learn = [*task, *LARGE_SAC, f"env.training_wrappers=[{ENDLESS},{MILD_FALL}]"]
    learn += ["agent.batch_size=256", "agent.replay_size=2000000"]
    learn += ["steps=3000000", "schedule.evaluate_every=150000", "schedule.episodes=10"]
    yield (expert := plan.train("hardcore", "expert", learn, 1))
    yield from _imitating(plan, expert, task, episodes=10, longer=PATIENT)


def humanoid(plan: Plan) -> Iterator[Setting]:
    learn = ["env=humanoid", *LARGE_SAC, "steps=800000", "schedule.evaluate_every=50000"]
    yield (expert := plan.train("humanoid", "expert", learn, 1))
    yield from _imitating(plan, expert, ["env=humanoid"], episodes=1)


def _imitating(
    plan: Plan, expert: Setting, task: list[str], episodes: int, longer: Sequence[str] = ()
) -> Iterator[Setting]:
    demos = recording(expert, episodes)
    task = [*task, f"demos.path={demos.folder / DEMOS}", *FINAL_EVALUATION]
    yield plan.train(expert.row, GUIDED, task, FEW).after(demos)
    yield plan.train(expert.row, "bc", [*task, "agent=bc"], 1).after(demos)
    if longer:
        yield plan.train(expert.row, f"{GUIDED}, longer", [*task, *longer], 1).after(demos)


def ported(plan: Plan) -> Iterator[Setting]:
    """Other libraries' settings of GAIL, on the bundled demonstrations."""
    for name, steps in (("rl_toolkit_halfcheetah", 5_000_000), ("di_engine_walker2d", 1_000_000)):
        task = [f"experiment={name}", f"steps={steps}", f"schedule.evaluate_every={steps // 20}"]
        yield plan.train(name, "gail", [*task, "schedule.episodes=10"], 1)
