"""Files of mixed quality. Their episodes are played only when a job is about to need them."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count, islice
from pathlib import Path

import numpy as np

from benchmarks.cells import grid, spread
from benchmarks.demonstrators import EXPERTS, played
from benchmarks.plan import FEW, FINAL_EVALUATION, FIRST_SEED, Plan, Setting
from imitation import Episode, load_demos, load_policy
from imitation.config.composition import compose_config
from imitation.config.inputs import build_environment
from imitation.demos.episodes import digest, mean_return
from imitation.demos.native import save_demos
from imitation.training.evaluation import RolloutWorker

ENVS = ("hopper", "walker2d")
MISREADING = 0.25  # Of each observed number's deviation.
EPISODES_A_POLICY = 10
FIRST_POLICY = 400  # The rule that divides by returns was tuned on earlier ones.


def mixtures(plan: Plan) -> Iterator[Setting]:
    for env in (env for env in ENVS if (plan.demos / f"{env}.npz").exists()):
        good = load_demos(plan.demos / f"{env}.npz")[-2:]
        for column, is_labelled, keys, seeds in (
            ("rewards", False, [], FEW),
            ("labels", True, [], FEW),
            ("nothing avoided", False, ["demos.avoid=0"], FEW),
            ("all imitated", False, ["demos.select=all"], 1),
        ):
            name = f"{env}-{'labels' if is_labelled else 'rewards'}-{digest(good)[:8]}"
            make = partial(_mixture, env, good, is_labelled)
            setting = _on(plan, name, make, f"{env}, mixed", column, [f"env={env}", *keys], seeds)
            yield Scored(setting.row, column, setting.jobs, env, partial(mean_return, good))


def unlabelled(plan: Plan) -> Iterator[Setting]:
    for env in ENVS:
        for column, select in {
            "default": "auto",
            "the truly good": f"[{','.join(map(str, range(0, 51, 5)))}]",
            "all": "all",
            "the one": "[0]",
        }.items():
            keys, make = ["env=none", f"demos.select={select}"], partial(_one_and_fifty, env)
            setting = _on(plan, f"{env}-unlabelled", make, f"{env}, 1+50", column, keys, FEW)
            yield Scored(setting.row, column, setting.jobs, env, partial(_good_return, env))


@dataclass(frozen=True)
class Scored(Setting):
    """A file with no rewards gives a run no score, and so the table measures it."""

    env: str
    good_return: Callable[[], float | None]

    def shares(self) -> list[float]:
        """Of the good episodes' return, over ten episodes. A run with no env has played none."""
        returns = [
            result.summary["return_mean"]
            or mean_return(played(self.env, job.folder / "policy", 10))
            for job in self.jobs
            if (result := job.result())
        ]
        return (np.array(returns, float) / np.array(self.good_return(), float)).tolist()


def shares_table(settings: list[Setting]) -> str:
    return grid(settings, lambda each: spread(each.shares()) if isinstance(each, Scored) else "")


def _on(
    plan: Plan,
    name: str,
    make: Callable[[], list[Episode]],
    row: str,
    column: str,
    keys: list[str],
    seeds: int,
) -> Setting:
    path = plan.out / "demos" / f"{name}.npz"
    setting = plan.train(row, column, [*keys, f"demos.path={path}", *FINAL_EVALUATION], seeds)
    jobs = [replace(job, prepare=partial(_write, path, make)) for job in setting.jobs]
    return replace(setting, jobs=jobs)


def _write(path: Path, make: Callable[[], list[Episode]]) -> None:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        save_demos(path, make())


def _mixture(env: str, good: list[Episode], is_labelled: bool) -> list[Episode]:
    poor = _falls(env)[:30]
    if is_labelled:
        good = [replace(each, rewards=None, quality="good") for each in good]
        poor = [replace(each, rewards=None, quality="bad") for each in poor]
    return [*poor[:10], good[0], *poor[10:20], good[1], *poor[20:]]


def _one_and_fifty(env: str) -> list[Episode]:
    """Every fifth is good, and only the first has a label."""
    good, poor = iter(_good(env)), iter(_falls(env))
    episodes = [replace(next(poor if n % 5 else good), rewards=None) for n in range(51)]
    return [replace(episodes[0], quality="good"), *episodes[1:]]


@cache
def _good(env: str) -> list[Episode]:
    return [each for each in played(env, EXPERTS / env, 15, FIRST_SEED) if not each.terminated][:11]


def _good_return(env: str) -> float | None:
    return mean_return(_good(env))


@cache
def _falls(env: str) -> list[Episode]:
    episodes = (each for seed in count(FIRST_POLICY) for each in _misreading(env, seed))
    return [*islice((each for each in episodes if each.terminated), 40)]


def _misreading(env: str, seed: int) -> list[Episode]:
    """Of the expert, when each number that it observes has a fixed blend of the others added."""
    states = np.vstack([each.observations for each in _good(env)])
    mean, std, size = states.mean(axis=0), states.std(axis=0), states.shape[1]
    blend = np.random.default_rng(seed).normal(0, MISREADING / size**0.5, (size, size))
    act = load_policy(EXPERTS / f"{env}.safetensors").act_on_batch
    environment = build_environment(compose_config([f"env={env}"]))
    with closing(RolloutWorker(environment, seed, purpose="benchmark")) as player:
        episodes = player.play(
            lambda seen: act([*(seen + (seen - mean) / std @ blend * std)]), EPISODES_A_POLICY
        )
        return list(episodes)
