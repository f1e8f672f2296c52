"""One demonstration on MuJoCo, and speed beside the peers'."""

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
PEERS_PPO_GAIL = [
    *("agent=ppo", "guidance=none", f"agent.round_steps={PEER_ROUND}", "agent.epochs=20"),
    *("agent.batch_size=512", "agent.clip=0.1", "agent.entropy_weight=0.00126"),
    *("agent.learning_rate=4.4e-5", "agent.initial_log_std=0", "policy.hidden_sizes=[64,64]"),
    *("agent.critic_hidden_sizes=[64,64]", "discriminator.hidden_sizes=[32,32]"),
    *("discriminator.gradient_penalty=0", "reward_model.updates=8", "reward_model.batch_size=128"),
    "reward_model.normalize_returns=true",
]
NO_EVALUATION = [*FINAL_EVALUATION, "schedule.final_episodes=1"]


def main(plan: Plan) -> Iterator[Setting]:
    for env in plan.episodes:
        yield _guided(plan, env)
    for env in plan.episodes:
        task, budget = _task(plan, env), compose_config([f"env={env}"])["steps"]
        controls = FEW if env in FALLING else 1
        yield plan.train(env, "constant+bc", [*task, "reward_model=constant"], controls)
        yield plan.train(env, "bc", [*task, "agent=bc"], FEW)
        unguided = [*task, "guidance=none", f"steps={budget}"]
        yield plan.train(env, f"{UNGUIDED}, same steps", unguided, 1)


def peer(plan: Plan) -> Iterator[Setting]:
    if "hopper" in plan.episodes:
        limits = [500 * PEER_ROUND, 10 * PEER_ROUND, CROSSING_EPISODES]
        yield _peer_gail(plan, "hopper", limits, seeds=1)
        timed = [*_task(plan, "hopper"), f"schedule.episodes={CROSSING_EPISODES}"]
        yield plan.train("hopper", UNGUIDED, [*timed, "guidance=none"], FEW)
        yield _guided(plan, "hopper")


def throughput(plan: Plan) -> Iterator[Setting]:
    if "hopper" not in plan.episodes:
        return
    task, steps = [*_task(plan, "hopper"), *NO_EVALUATION], 10 * PEER_ROUND
    yield _peer_gail(plan, "PPO-GAIL", [steps, steps, 1], 2)
    yield plan.train("PPO-GAIL", "ours", [*task, *PEERS_PPO_GAIL, f"steps={steps}"], 2)
    peer = Peer("sb3", plan.out / "peers" / "sb3")
    for width, batch, steps in ((128, 128, 12288), (256, 256, 6144)):
        row, sizes = f"SAC 2x{width}, batch {batch}", f"[{width},{width}]"
        command = [*peer.command, DRIVERS / "sb3_sac.py", "{seed}", steps, width, batch, 16]
        yield plan.setting(row, "Stable-Baselines3", command, 2, peer.install)
        same = [f"policy.hidden_sizes={sizes}", f"agent.critic_hidden_sizes={sizes}"]
        same += [f"agent.batch_size={batch}", "agent.round_steps=32", "agent.start_steps=0"]
        same += ["agent.updates_per_step=0.5", "agent.actor_every=1", "agent.num_critics=2"]
        same += ["agent.n_step=1", "agent.critic_layer_norm=false", "agent.random_steps=0"]
        same += ["agent.learn_temperature=true", "agent.actor_start_updates=0", f"steps={steps}"]
        yield plan.train(row, "ours", [*task, "reward_model=env", *same], 2)


def limit(plan: Plan) -> Iterator[Setting]:
    for env, path in plan.episodes.items():
        command = [sys.executable, DRIVERS / "bare_env.py", env, path]
        yield plan.setting(env, "bare", command, 1)
        yield _guided(plan, env)


def data(plan: Plan) -> Iterator[Setting]:
    tasks = {}
    for env in plan.episodes:
        if plan.demos.resolve() != BUNDLED.resolve():
            tasks[f"{env}, 1 bundled episode"] = [f"env={env}"]
        whole = (plan.demos / f"{env}.npz").resolve()
        tasks[f"{env}, all episodes"] = [f"env={env}", f"demos.path={whole}"]
    for path in sorted(plan.extra.glob("*-*.*")) if plan.extra else []:
        env, _, label = path.stem.partition("-")
        task = [f"env={env}", f"demos.path={path.resolve()}"]
        tasks |= {
            f"{env}, {label}": task,
            f"{env}, {label}, stride 20": [*task, "demos.stride=20"],
        }
    for name, task in tasks.items():
        seeds = FEW if name.startswith(FALLING) else 1
        yield plan.train(name, GUIDED, [*task, *FINAL_EVALUATION], seeds)
        yield plan.train(name, "bc", [*task, "agent=bc"], 1)


def ablation(plan: Plan) -> Iterator[Setting]:
    for env in ("hopper", "walker2d"):
        if env in plan.episodes:
            yield Setting("the preset", env, _guided(plan, env).jobs)
            for name, overrides in ABLATIONS.items():
                task = [*_task(plan, env), *overrides, *FINAL_EVALUATION]
                yield plan.train(name, env, task, 1)


def long(plan: Plan) -> Iterator[Setting]:
    if "hopper" in plan.episodes:
        yield Setting("usual", "hopper", _guided(plan, "hopper").jobs[:1])
        steps = 10 * compose_config([])["steps"]
        yield plan.train("ten times", "hopper", [*_task(plan, "hopper"), f"steps={steps}"], 1)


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


def _task(plan: Plan, env: str) -> list[str]:
    return [f"env={env}", f"demos.path={plan.episodes[env]}"]


def _guided(plan: Plan, env: str) -> Setting:
    timed = [f"schedule.episodes={CROSSING_EPISODES}"] if env == "hopper" else []
    return plan.train(env, GUIDED, [*_task(plan, env), *timed], plan.seeds)


def _peer_gail(plan: Plan, row: str, limits: list[int], seeds: int) -> Setting:
    peer = Peer("imitation", plan.out / "peers" / "imitation")
    command = [
        *peer.command,
        DRIVERS / "peer_gail.py",
        plan.episodes["hopper"],
        "{seed}",
        *limits,
    ]
    return plan.setting(row, PEER, command, seeds, peer.install)
