"""Each method that imitates demonstrations, beside its control."""

from collections.abc import Iterator

from benchmarks.plan import FEW, FINAL_EVALUATION, Plan, Setting

IMITATION_REWARDS = (
    *("gail_proximity", "gail", "airl", "gcl", "red", "pwil", "pdeil", "sqil"),
    *("csil", "ot", "proximity", "density"),
)
CONSTANT = ["reward_model=constant", "steps=50000"]  # It has nothing to stop by.
METHODS = {name: [f"reward_model={name}"] for name in IMITATION_REWARDS}
METHODS |= {"iq": ["agent=iq"], "bc": ["agent=bc"], "constant": CONSTANT}
DEMO_ROWS = [
    *("guidance=bc", "guidance.demo_share=0.25"),
    *("guidance.warm_start_updates=0", "guidance.cloning_weight=0"),
]
LOGIT_AND_SPECTRAL_NORM = [
    *("reward_model=gail", "reward_model.reward_type=airl"),
    *("discriminator.spectral_norm=true", "discriminator.gradient_penalty=0"),
]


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
    for env in ("hopper", "halfcheetah"):
        for method, chosen in METHODS.items():
            seeds = 1 if method == "constant" or env == "halfcheetah" else FEW
            yield plan.train(method, env, [*from_five_episodes(env), *chosen], seeds)


def from_five_episodes(env: str) -> list[str]:
    return [f"env={env}", "demos.episodes=5", "guidance=none", *FINAL_EVALUATION]


def fixed(plan: Plan) -> Iterator[Setting]:
    """The control has the fixed rewards' share of demonstration rows, and no other guidance."""
    other = "another Hopper"
    task = [*from_five_episodes("hopper"), f"demos.path={plan.demos.resolve() / 'hopper.npz'}"]
    for method in ("red", "density", "ot", "pwil"):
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
