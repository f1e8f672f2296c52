"""Each reward model and agent, beside its control."""

from collections.abc import Iterator

from benchmarks.demonstrators import EXPERTS, played, push_right
from benchmarks.plan import FEW, FINAL_EVALUATION, Plan, Setting

IMITATION_REWARDS = ("gail", "airl", "gcl", "red", "pwil", "pdeil", "sqil", "constant")
# MountainCar pays -1 a step, beside which the default weight is too small.
BONUS_SETTINGS = {
    "rnd": ["reward_model.weight=1"],
    "icm": ["reward_model.weight=1"],
    "ngu": ["reward_model.weight=0.5", "reward_model.learning_rate=1e-4"],
}
CLASSIC_STEPS = {"sac": 15_000, "ppo": 100_000}


def classic(plan: Plan) -> Iterator[Setting]:
    falls = plan.saved("cartpole-falls", [push_right(seed) for seed in range(10)])
    tasks = {env: [f"env={env}"] for env in ("cartpole", "pendulum")}
    tasks["cartpole, falling"] = ["env=cartpole", f"demos.path={falls}"]
    for name, task in tasks.items():
        for agent in ("sac", "ppo"):
            for reward in ("gail", "constant"):
                overrides = [*task, "guidance=none", f"agent={agent}", f"reward_model={reward}"]
                overrides += [f"steps={CLASSIC_STEPS[agent]}", "keep=last"]
                seeds = FEW if reward == "gail" else 1
                yield plan.train(f"{name}, {agent}", reward, overrides, seeds)


def methods(plan: Plan) -> Iterator[Setting]:
    for method in IMITATION_REWARDS:
        yield on_pendulum(plan, method)


def on_pendulum(plan: Plan, method: str) -> Setting:
    return plan.train(method, "pendulum", _unguided_pendulum(method), FEW)


def variations(plan: Plan) -> Iterator[Setting]:
    other = plan.saved("pendulum-ppo", played("pendulum", EXPERTS / "pendulum_ppo", 10))
    for method in IMITATION_REWARDS:
        task = _unguided_pendulum(method)
        yield plan.train(method, "a PPO expert", [*task, f"demos.path={other}"], FEW)
        yield plan.train(method, "guidance=bc", [*task, "guidance=bc"], 1)


def hopper_methods(plan: Plan) -> Iterator[Setting]:
    if "hopper" in plan.episodes:
        task = ["env=hopper", f"demos.path={(plan.demos / 'hopper.npz').resolve()}"]
        task += ["guidance=none", "steps=40000", *FINAL_EVALUATION]
        for method in IMITATION_REWARDS:
            yield plan.train(method, "hopper", [*task, f"reward_model={method}"], FEW)


def ranking(plan: Plan) -> Iterator[Setting]:
    for method in ("trex", "drex"):
        yield from _with_either_guidance(plan, method, ["env=pendulum", "steps=20000"])


def bonuses(plan: Plan) -> Iterator[Setting]:
    task = ["env=mountaincar", "steps=12000", *FINAL_EVALUATION]
    for method, settings in BONUS_SETTINGS.items():
        yield from _with_either_guidance(plan, method, [*task, *settings])
    # A weight of 0 removes the bonus and keeps every setting of the agent.
    control = [*task, "reward_model=rnd", "reward_model.weight=0", "reward_model.frozen=true"]
    yield plan.train("no bonus", "guidance=none", control, FEW)


def agents(plan: Plan) -> Iterator[Setting]:
    for agent, env in (("td3", "pendulum"), ("ddpg", "pendulum"), ("dqn", "acrobot")):
        task = [f"env={env}", f"agent={agent}", "guidance=none", "steps=20000", *FINAL_EVALUATION]
        for reward, seeds in (("env", FEW), ("gail", FEW), ("constant", 1)):
            overrides = [*task, f"reward_model={reward}"]
            yield plan.train(f"{agent}, {env}", reward, overrides, seeds)


def _with_either_guidance(plan: Plan, method: str, task: list[str]) -> Iterator[Setting]:
    for guidance, seeds in (("guidance=none", FEW), ("guidance=bc", 1)):
        yield plan.train(method, guidance, [*task, f"reward_model={method}", guidance], seeds)


def _unguided_pendulum(method: str) -> list[str]:
    task = ["env=pendulum", "guidance=none", "demos.episodes=10", *FINAL_EVALUATION]
    return [*task, "steps=15000", "keep=last", f"reward_model={method}"]
