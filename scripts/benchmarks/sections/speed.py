"""Speed beside the peers', the release 1.0's, and that of the matrix products alone."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import cache, partial
from tempfile import TemporaryDirectory

from benchmarks.peers import Peer
from benchmarks.plan import DRIVERS, FEW, FINAL_EVALUATION, IMITATE, Plan, Setting
from benchmarks.sections.race import PEER_ROUND, peer_gail
from benchmarks.sections.recipe import guided, task
from imitation.runs.settings import by_key

OURS, RELEASE = "ours", "release 1.0"
WARM, COLD = "make train", "make train, cold cache"
TIMED = 2  # Seeds of a job that is only timed.
NO_EVALUATION = [*FINAL_EVALUATION, "schedule.final_episodes=1"]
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


def release(plan: Plan) -> Iterator[Setting]:
    old = Peer("release", plan.out / "peers" / "release")
    command = [*old.command, "-m", "imitation.cli", "train", *plan.overrides, "seed={seed}"]
    yield plan.setting(WARM, RELEASE, [*command, "hydra.run.dir=."], FEW, old.install)
    yield _warm(plan, WARM, [], 10)
    cold = ["env", "IMITATION_CACHE=cache", *IMITATE, "train", *plan.overrides, "seed={seed}"]
    yield plan.setting(COLD, OURS, [*cold, "hydra.run.dir=."], 1)


def limit(plan: Plan) -> Iterator[Setting]:
    for env in sorted(plan.episodes.keys() & {"hopper", "walker2d", "halfcheetah"}):
        yield plan.setting(
            env, "bare", [sys.executable, DRIVERS / "bare_env.py", env, plan.episodes[env]], 1
        )
        yield Setting(env, OURS, guided(plan, env).jobs)


def throughput(plan: Plan) -> Iterator[Setting]:
    if "hopper" not in plan.episodes:
        return
    common, steps = [*task(plan, "hopper"), *NO_EVALUATION, "compile=true"], 10 * PEER_ROUND
    yield peer_gail(plan, "PPO-GAIL", [steps, steps, 1], FEW)
    yield _warm(plan, "PPO-GAIL", [*common, *PEERS_PPO_GAIL, f"steps={steps}"], FEW)
    for width, steps in ((128, 8192), (256, 4096)):
        row, seeds = f"SAC 2x{width}, batch {width}", TIMED if width == 128 else 1
        for column, name in SAC_PEERS.items():
            peer = Peer(name, plan.out / "peers" / name)
            command = [*peer.command, DRIVERS / "peer_sac.py", name, "{seed}", steps, width, 16]
            yield plan.setting(row, column, command, seeds, peer.install)
        yield _warm(plan, row, [*common, *_peers_sac(width), f"steps={steps}"], seeds)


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


def _warm(plan: Plan, row: str, overrides: Sequence[str], seeds: int) -> Setting:
    chosen = tuple(by_key([*overrides, *plan.overrides]).values())
    command = [*IMITATE, "train", *chosen, "seed={seed}", "hydra.run.dir=."]
    return plan.setting(row, OURS, command, seeds, partial(_fill_cache, chosen))


@cache
def _fill_cache(overrides: tuple[str, ...]) -> None:
    """By a run that is just long enough for every kind of update."""
    steps = PEER_ROUND if "agent=ppo" in overrides else 1200
    with TemporaryDirectory() as folder:
        brief = [*NO_EVALUATION, f"steps={steps}", "compile=true", f"hydra.run.dir={folder}"]
        chosen = by_key([*overrides, *brief]).values()
        subprocess.run([*IMITATE, "train", *chosen], check=True, capture_output=True)
