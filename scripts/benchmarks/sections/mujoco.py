"""One demonstration on MuJoCo, and the race against the main peer."""

import sys
from collections.abc import Iterator

from benchmarks.peers import Peer
from benchmarks.plan import DRIVERS, FEW, FINAL_EVALUATION, GUIDED, PEER, UNGUIDED, Plan, Setting
from imitation.config.composition import compose_config
from imitation.demos.selection import BUNDLED

CROSSING_EPISODES = 5  # Of the evaluations that time a score of 0.9, ours and the peer's.
PEER_ROUND = 4096
FALLING = ("hopper", "walker2d")  # A fall ends the episode, so one seed of these says little.
ABLATIONS = {
    "no warm start": ["guidance.warm_start_updates=0"],
    "no cloning term": ["guidance.cloning_weight=0"],
    "no demonstration rows": ["guidance.demo_share=0"],
    "1-step returns": ["agent.n_step=1"],
    "no averaging or annealing": ["agent.average_rate=1", "agent.anneal_to=1"],
    "no gradient penalty": ["discriminator.gradient_penalty=0"],
}


def main(plan: Plan) -> Iterator[Setting]:
    for env in plan.episodes:
        yield _guided(plan, env)
    for env in plan.episodes:
        chosen, budget = task(plan, env), compose_config([f"env={env}"])["steps"]
        controls = FEW if env in FALLING else 1
        yield plan.train(env, "constant+bc", [*chosen, "reward_model=constant"], controls)
        yield plan.train(env, "bc", [*chosen, "agent=bc"], FEW)
        unguided = [*chosen, "guidance=none", f"steps={budget}"]
        yield plan.train(env, f"{UNGUIDED}, same steps", unguided, 1)


def peer(plan: Plan) -> Iterator[Setting]:
    if "hopper" in plan.episodes:
        limits = [500 * PEER_ROUND, 10 * PEER_ROUND, CROSSING_EPISODES]
        yield peer_gail(plan, "hopper", limits, seeds=1)
        timed = [*task(plan, "hopper"), f"schedule.episodes={CROSSING_EPISODES}"]
        yield plan.train("hopper", UNGUIDED, [*timed, "guidance=none"], FEW)
        yield _guided(plan, "hopper")


def data(plan: Plan) -> Iterator[Setting]:
    tasks = {}
    for env in plan.episodes:
        if plan.demos.resolve() != BUNDLED.resolve():
            tasks[f"{env}, 1 bundled episode"] = [f"env={env}"]
        whole = (plan.demos / f"{env}.npz").resolve()
        tasks[f"{env}, all episodes"] = [f"env={env}", f"demos.path={whole}"]
    for path in sorted(plan.extra.glob("*-*.*")) if plan.extra else []:
        env, _, label = path.stem.partition("-")
        chosen = [f"env={env}", f"demos.path={path.resolve()}"]
        tasks |= {
            f"{env}, {label}": chosen,
            f"{env}, {label}, stride 20": [*chosen, "demos.stride=20"],
        }
    for name, chosen in tasks.items():
        seeds = FEW if name.startswith(FALLING) else 1
        yield plan.train(name, GUIDED, [*chosen, *FINAL_EVALUATION], seeds)
        yield plan.train(name, "bc", [*chosen, "agent=bc"], 1)


def ablation(plan: Plan) -> Iterator[Setting]:
    for env in ("hopper", "walker2d"):
        if env in plan.episodes:
            yield Setting("the preset", env, _guided(plan, env).jobs)
            for name, overrides in ABLATIONS.items():
                chosen = [*task(plan, env), *overrides, *FINAL_EVALUATION]
                yield plan.train(name, env, chosen, 1)


def long(plan: Plan) -> Iterator[Setting]:
    if "hopper" in plan.episodes:
        yield Setting("usual", "hopper", _guided(plan, "hopper").jobs[:1])
        steps = 10 * compose_config([])["steps"]
        yield plan.train("ten times", "hopper", [*task(plan, "hopper"), f"steps={steps}"], 1)


def sources(plan: Plan) -> Iterator[Setting]:
    if "hopper" not in plan.episodes:
        return
    one, whole = plan.episodes["hopper"], (plan.demos / "hopper.npz").resolve()
    cases = [
        ("minari", "minari", one),
        ("csv", "csv", one),
        ("csv, all episodes", "csv", whole),
    ]
    for row, kind, path in cases:
        command = [sys.executable, DRIVERS / "from_source.py", kind, path, "seed={seed}"]
        yield plan.setting(row, "hopper", [*command, *FINAL_EVALUATION, *plan.overrides], FEW)


def task(plan: Plan, env: str) -> list[str]:
    return [f"env={env}", f"demos.path={plan.episodes[env]}"]


def _guided(plan: Plan, env: str) -> Setting:
    timed = [f"schedule.episodes={CROSSING_EPISODES}"] if env == "hopper" else []
    return plan.train(env, GUIDED, [*task(plan, env), *timed], plan.seeds)


def peer_gail(plan: Plan, row: str, limits: list[int], seeds: int) -> Setting:
    peer = Peer("imitation", plan.out / "peers" / "imitation")
    command = [
        *peer.command,
        DRIVERS / "peer_gail.py",
        plan.episodes["hopper"],
        "{seed}",
        *limits,
    ]
    return plan.setting(row, PEER, command, seeds, peer.install)
