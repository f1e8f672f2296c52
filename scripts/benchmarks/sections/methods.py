"""Each reward model and agent, beside its control."""

from collections.abc import Iterator

from benchmarks.demonstrators import EXPERTS, played, push_right
from benchmarks.plan import FEW, FINAL_EVALUATION, MANY, Plan, Setting

IMITATION_REWARDS = (
    *("gail_proximity", "gail", "airl", "gcl", "red", "pwil", "pdeil", "sqil"),
    *("csil", "ot", "proximity", "density"),
)
CONSTANT = ["reward_model=constant", "steps=50000"]  # It has nothing to stop by.
METHODS = {name: [f"reward_model={name}"] for name in IMITATION_REWARDS}
METHODS |= {"iq": ["agent=iq"], "bc": ["agent=bc"], "constant": CONSTANT}
# MountainCar pays -1 a step, beside which the default weight is too small.
BONUS_SETTINGS = {
    "rnd": ["reward_model.weight=1"],
    "icm": ["reward_model.weight=1"],
    "ngu": ["reward_model.weight=0.5", "reward_model.learning_rate=1e-4"],
}
DEMO_ROWS = [
    *("guidance=bc", "guidance.demo_share=0.25"),
    *("guidance.warm_start_updates=0", "guidance.cloning_weight=0"),
]
LOGIT_AND_SPECTRAL_NORM = [
    *("reward_model=gail", "reward_model.reward_type=airl"),
    *("discriminator.spectral_norm=true", "discriminator.gradient_penalty=0"),
]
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


def unguided(plan: Plan) -> Iterator[Setting]:
    task = ["env=hopper", "guidance=none", *FINAL_EVALUATION]
    nearest = ["reward_model.proximity_progress=false", "reward_model.proximity_memory=null"]
    yield plan.train("hopper", "The default reward", task, FEW)
    yield plan.train("hopper", "Nearness alone", [*task, *nearest, "steps=50000"], 1)


def published(plan: Plan) -> Iterator[Setting]:
    task = ["env=pendulum", "experiment=gail_published", *FINAL_EVALUATION]
    yield plan.train("pendulum", "gail_published", task, 1)
    yield plan.train("pendulum", "Its discriminator frozen", [*task, "reward_model.frozen=true"], 1)


def methods(plan: Plan) -> Iterator[Setting]:
    for env in ("hopper", "pendulum", "halfcheetah"):
        for method, chosen in METHODS.items():
            seeds = 1 if method == "constant" else FEW
            yield plan.train(method, env, [*from_five_episodes(env), *chosen], seeds)


def from_five_episodes(env: str) -> list[str]:
    return [f"env={env}", "demos.episodes=5", "guidance=none", *FINAL_EVALUATION]


def fixed(plan: Plan) -> Iterator[Setting]:
    """The control has the fixed rewards' share of demonstration rows, and no other guidance."""
    bundled, other = from_five_episodes("hopper"), "another Hopper"
    task = [*bundled, f"demos.path={plan.demos.resolve() / 'hopper.npz'}"]
    for method in ("red", "density", "ot", "pwil"):
        yield plan.train(method, "hopper", [*bundled, *METHODS[method]], FEW)
        yield plan.train(method, other, [*task, *METHODS[method]], FEW)
    cheetah = [*from_five_episodes("halfcheetah"), *METHODS["pwil"]]
    yield plan.train("pwil", "halfcheetah", cheetah, FEW)
    yield plan.train("gail, by logit", other, [*task, *LOGIT_AND_SPECTRAL_NORM], FEW)
    yield plan.train("constant", other, [*task, *CONSTANT, *DEMO_ROWS], 1)


def pairings(plan: Plan) -> Iterator[Setting]:
    """Those of the ported presets, with our own settings. PPO gains too slowly to stop itself."""
    for env, agent, budget in (("walker2d", "ddpg", []), ("halfcheetah", "ppo", ["steps=300000"])):
        row = f"{agent}, {env}"
        task = [f"env={env}", f"agent={agent}", "demos.episodes=5", *budget, *FINAL_EVALUATION]
        yield plan.train(row, "gail+bc", [*task, "reward_model=gail"], FEW)
        yield plan.train(row, "constant+bc", [*task, "reward_model=constant"], 1)


def other_expert(plan: Plan) -> Iterator[Setting]:
    other = plan.saved("pendulum-ppo", played("pendulum", EXPERTS / "pendulum_ppo", 5))
    for method in ("gail", "airl", "gcl", "pwil", "pdeil", "sqil", "constant"):
        task = [*from_five_episodes("pendulum"), f"demos.path={other}", *METHODS[method]]
        yield plan.train(method, "a PPO expert", task, 1 if method == "constant" else FEW)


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
        for reward, seeds in (("env", MANY), ("gail", MANY), ("constant", 1)):
            overrides = [*task, f"reward_model={reward}"]
            yield plan.train(f"{agent}, {env}", reward, overrides, seeds)


def _with_either_guidance(plan: Plan, method: str, task: list[str]) -> Iterator[Setting]:
    for guidance, seeds in (("guidance=none", FEW), ("guidance=bc", 1)):
        yield plan.train(method, guidance, [*task, f"reward_model={method}", guidance], seeds)
