"""The methods that need more than demonstrations, or less, and the other agents."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.cells import by_row, markdown, spread, values_of
from benchmarks.demonstrators import EXPERTS, LAKE, lake_episodes
from benchmarks.plan import FEW, FINAL_EVALUATION, Plan, Setting
from benchmarks.sections.methods import CONSTANT, from_five_episodes
from benchmarks.sections.recovery import transfer
from imitation import Episode, load_demos
from imitation.demos.selection import BUNDLED

STATES_ALONE = "demos.fields.actions=[]"
# MountainCar pays -1 a step, beside which the default weight is too small.
BONUS_SETTINGS = {
    "rnd": ["reward_model.weight=1"],
    "icm": ["reward_model.weight=1"],
    "ngu": ["reward_model.weight=0.5", "reward_model.learning_rate=1e-4"],
}
NO_BONUS = ["reward_model.weight=0", "reward_model.frozen=true"]  # The agent keeps its settings.

Trial = tuple[str, list[str], str, list[str]]
"""A row's name and keys, and its control's name and further keys."""


def others(plan: Plan) -> Iterator[Setting]:
    for row, keys, control, changes in (*_agents(), *_other_data(plan), *_bonuses()):
        keys = [*FINAL_EVALUATION, *keys]
        yield plan.train(row, "method", keys, 1 if "agent=r2d2" in keys else FEW)
        yield plan.train(row, control, [*keys, *changes], 1)
    yield from transfer(plan)


def others_table(settings: list[Setting]) -> str:
    def returns(setting: Setting) -> str:
        values = values_of(setting, "return_mean")
        return spread(values, ",.0f" if max(map(abs, values)) > 1 else ".2f")

    rows = []
    for row, cells in by_row(settings).items():
        if len(cells) == 2:
            method, control = cells.values()
            rows.append([row, returns(method), f"{returns(control)}, {control.column}"])
    return markdown(["", "Return", "Control"], rows)


def _agents() -> Iterator[Trial]:
    tasks = {"td3": "pendulum", "ddpg": "pendulum", "ppo": "pendulum", "dqn": "acrobot"}
    for agent, env in tasks.items():
        keys = [f"env={env}", f"agent={agent}", "reward_model=gail", "guidance=none", "keep=last"]
        keys += [f"steps={100_000 if agent == 'ppo' else 20_000}"]
        yield f"GAIL under {agent}, {env}", keys, "constant reward", ["reward_model=constant"]


def _other_data(plan: Plan) -> Iterator[Trial]:
    keys = [*from_five_episodes("hopper"), STATES_ALONE, "reward_model=ot"]
    yield "ot from states alone, hopper", keys, "constant reward", CONSTANT
    keys = ["env=pendulum", "demos.episodes=10", "agent=bco", STATES_ALONE, "steps=10000"]
    jumbled = plan.saved("pendulum", [*map(_jumbled, load_demos(BUNDLED / "pendulum.npz")[:10])])
    yield "bco, pendulum", keys, "shuffled states", [f"demos.path={jumbled}", "demos.verify=false"]
    keys = ["env=hopper", "demos.episodes=1", "agent=dagger", "steps=10000"]
    keys += [f"expert={EXPERTS.resolve() / 'hopper.safetensors'}"]
    yield "dagger, hopper", keys, "cloning", ["agent=bc", "expert=null"]
    keys = ["env=pendulum", "reward_model=preferences", "reward_model.mistake_rate=0.1"]
    coin = ["reward_model.mistake_rate=0.5"]
    yield "preferences, pendulum", [*keys, "steps=15000"], "random answers", coin
    for method in ("trex", "drex"):
        keys = ["env=pendulum", f"reward_model={method}", "guidance=none", "steps=20000"]
        yield f"{method}, pendulum", keys, "with guidance", ["guidance=bc"]
    keys = ["env=gym", f"env.id={LAKE}", "reward_model=mce", "schedule.final_episodes=300"]
    keys += [f"demos.path={plan.saved('lake', lake_episodes(5))}"]
    yield "mce, FrozenLake", keys, "flat reward", ["reward_model.updates=1"]


def _bonuses() -> Iterator[Trial]:
    for bonus, settings in BONUS_SETTINGS.items():
        keys = ["env=mountaincar", f"reward_model={bonus}", "guidance=none", "steps=12000"]
        yield f"{bonus}, mountaincar", [*keys, *settings], "no bonus", NO_BONUS
    r2d2 = ["env=minigrid", "agent=r2d2", "reward_model=ngu"]
    for agent, keys in (("ppo", ["experiment=minigrid_ngu"]), ("r2d2", r2d2)):
        keys = [*keys, "schedule.final_episodes=50"]
        yield f"ngu under {agent}, minigrid", keys, "no bonus", NO_BONUS


def _jumbled(episode: Episode) -> Episode:
    """The same states, in an order that tells nothing of the actions."""
    states = np.random.default_rng(0).permutation(np.asarray(episode.observations))
    return replace(episode, observations=states, next_observations=np.roll(states, -1, axis=0))
