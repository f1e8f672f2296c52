"""How soon whole runs end: beside release 1.1, and on two cores beside one."""

import subprocess
from collections.abc import Iterator, Sequence
from functools import cache, partial
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.cells import by_row, markdown, spread
from benchmarks.peers import Peer
from benchmarks.plan import FEW, FINAL_EVALUATION, IMITATE, Plan, Setting
from benchmarks.sections.environments import pong_task
from benchmarks.sections.goals import CLONING, metaworld_tasks, pusht_task, tries_of
from benchmarks.sections.motion import robot_task
from benchmarks.sections.recipe import guided, task
from imitation.runs.settings import by_key

RELEASE, ONE, TWO = "release 1.1", "one core", "two cores"
GAITS = ("hopper", "walker2d", "halfcheetah")
NO_EVALUATION = [*FINAL_EVALUATION, "schedule.final_episodes=1"]
WARMING_STEPS = 1200  # Just enough for every kind of SAC's updates.


def release(plan: Plan) -> Iterator[Setting]:
    for env in (env for env in GAITS if env in plan.episodes):
        yield _of_release(plan, env, task(plan, env), FEW)
        yield from on_one_core_and_two(plan, env)


def on_one_core_and_two(plan: Plan, env: str) -> Iterator[Setting]:
    yield Setting(env, ONE, guided(plan, env).jobs[:FEW])
    yield warm(plan, env, TWO, task(plan, env), FEW).alone()


def release_clones(plan: Plan) -> Iterator[Setting]:
    """Each builds its few updates itself, unless the cache has them."""
    if pusht := pusht_task(plan):
        keys = [*pusht, *CLONING, "policy=flow", *FINAL_EVALUATION, "schedule.final_episodes=50"]
        yield _of_release(plan, "PushT", keys, 1)
        yield plan.train("PushT", TWO, keys, 1).alone()
    if pong := pong_task(plan):
        demos, keys = pong[0], [*pong[1], "agent=bc"]
        yield _of_release(plan, "Pong", keys, 1).after(demos)
        yield plan.train("Pong", TWO, keys, 1).alone().after(demos)


def cores(plan: Plan) -> Iterator[Setting]:
    if plan.motion:
        keys = robot_task(plan, row := "A1, walk")
        yield from (warm(plan, row, ONE, keys, 1), warm(plan, row, TWO, keys, 1).alone())
    if (row := "pick-place") in metaworld_tasks():
        tries, keys = tries_of(plan, row)
        yield plan.train(row, ONE, [*keys, *FINAL_EVALUATION], 1).after(tries)
        yield plan.train(row, TWO, [*keys, *FINAL_EVALUATION], 1).alone().after(tries)


def sooner_table(settings: list[Setting]) -> str:
    """Each is compared with the first of its row, by the median seconds of the whole process."""
    rows = []
    for row, cells in by_row(settings).items():
        seconds = {name: [each.seconds for each in cell.results()] for name, cell in cells.items()}
        first = median(next(iter(seconds.values())))
        for name, cell in cells.items():
            summaries = [each.summary for each in cell.results()]
            key = "score" if summaries[0].get("success_rate") is None else "success_rate"
            results = [each[key] for each in summaries]
            work = median(each.get("updates") or each["env_steps"] for each in summaries) / 1000
            costs = [f"{work:,.0f}", spread(seconds[name], ",.0f")]
            result = "" if None in results else spread(results)
            rows.append([f"{row}: {name}", result, *costs, f"{first / median(seconds[name]):.2f}"])
    header = ["", "Score or success", "Thousands of steps or updates", "Seconds", "Times sooner"]
    return markdown(header, rows)


def warm(
    plan: Plan,
    row: str,
    column: str,
    keys: Sequence[str],
    seeds: int,
    steps: int = WARMING_STEPS,
) -> Setting:
    """A run of so many `steps` fills the cache before anything is timed."""
    chosen = tuple(by_key([*keys, *plan.overrides]).values())
    command = [*IMITATE, "train", *chosen, "seed={seed}", "hydra.run.dir=."]
    return plan.setting(row, column, command, seeds, partial(_fill_cache, IMITATE, chosen, steps))


def _of_release(plan: Plan, row: str, keys: Sequence[str], seeds: int) -> Setting:
    old = Peer("release", plan.out / "peers" / "release")
    imitate = (*old.command, "-m", "imitation.cli")
    chosen = tuple(by_key([*keys, *plan.overrides]).values())

    def prepare() -> None:
        old.install()
        if "agent=bc" not in chosen:
            _fill_cache(imitate, chosen, WARMING_STEPS)

    command = [*imitate, "train", *chosen, "seed={seed}", "hydra.run.dir=."]
    return plan.setting(row, RELEASE, command, seeds, prepare)


@cache
def _fill_cache(imitate: tuple[str, ...], keys: tuple[str, ...], steps: int) -> None:
    with TemporaryDirectory() as folder:
        brief = [*NO_EVALUATION, f"steps={steps}", "compile=true", f"hydra.run.dir={folder}"]
        chosen = by_key([*keys, *brief]).values()
        subprocess.run([*imitate, "train", *chosen], check=True, capture_output=True)
