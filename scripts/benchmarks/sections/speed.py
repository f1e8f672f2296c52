"""Speed on equal work beside the peers', and that of the matrix products alone."""

import sys
from collections.abc import Iterator

from benchmarks.peers import Peer
from benchmarks.plan import DRIVERS, FEW, Plan, Setting
from benchmarks.sections.race import PEER_ROUND, peer_gail
from benchmarks.sections.recipe import guided, task
from benchmarks.sections.sooner import NO_EVALUATION, warm

OURS = "ours"
TIMED = 2  # Seeds of a job that is only timed.
PEERS_PPO_GAIL = [
    *(
        "agent=ppo",
        "experiment=gail",
        "keep=last",
        f"agent.round_steps={PEER_ROUND}",
        "agent.epochs=20",
    ),
    *("agent.batch_size=512", "agent.clip=0.1", "agent.entropy_weight=0.00126"),
    *("agent.learning_rate=4.4e-5", "agent.initial_log_std=0", "policy.hidden_sizes=[64,64]"),
    *("agent.critic_hidden_sizes=[64,64]", "discriminator.hidden_sizes=[32,32]"),
    *("discriminator.gradient_penalty=0", "reward_model.updates=8", "reward_model.batch_size=128"),
    "reward_model.normalize_returns=true",
]
SAC_PEERS = {"Stable-Baselines3": "sb3", "SBX": "sbx"}


def limit(plan: Plan) -> Iterator[Setting]:
    for env in sorted(plan.episodes.keys() & {"hopper", "walker2d", "halfcheetah"}):
        yield plan.setting(
            env, "bare", [sys.executable, DRIVERS / "bare_env.py", env, plan.episodes[env]], 1
        )
        yield Setting(env, OURS, guided(plan, env).jobs[:FEW])


def throughput(plan: Plan) -> Iterator[Setting]:
    if "hopper" not in plan.episodes:
        return
    common, steps = [*task(plan, "hopper"), *NO_EVALUATION, "compile=true"], 10 * PEER_ROUND
    yield peer_gail(plan, "PPO-GAIL", [steps, steps, 1], FEW)
    yield warm(
        plan, "PPO-GAIL", OURS, [*common, *PEERS_PPO_GAIL, f"steps={steps}"], FEW, PEER_ROUND
    )
    for width, steps, cores in ((128, 8192, 1), (256, 4096, 1), (256, 4096, 2)):
        row = f"SAC 2x{width}, batch {width}" + ", two cores" * (cores > 1)
        settings = [warm(plan, row, OURS, [*common, *_peers_sac(width), f"steps={steps}"], TIMED)]
        for column, name in SAC_PEERS.items() if width == 128 else [("SBX", "sbx")]:
            peer = Peer(name, plan.out / "peers" / name)
            command = [*peer.command, DRIVERS / "peer_sac.py", name, "{seed}", steps, width, 16]
            settings.append(plan.setting(row, column, command, TIMED, peer.install))
        yield from (each.alone() if cores > 1 else each for each in settings)


def products(plan: Plan) -> Iterator[Setting]:
    command = [sys.executable, DRIVERS / "products.py", *_peers_sac(128), *plan.overrides]
    yield plan.setting("products", OURS, command, 1)


def _peers_sac(width: int) -> list[str]:
    sizes = f"[{width},{width}]"
    return [
        *("reward_model=env", f"policy.hidden_sizes={sizes}", f"agent.critic_hidden_sizes={sizes}"),
        *(f"agent.batch_size={width}", "agent.round_steps=32", "agent.start_steps=0"),
        *("agent.updates_per_step=0.5", "agent.actor_every=1", "agent.num_critics=2"),
        *("agent.n_step=1", "agent.critic_layer_norm=false", "agent.random_steps=0"),
        *("agent.learn_temperature=true", "agent.actor_start_updates=0"),
    ]
