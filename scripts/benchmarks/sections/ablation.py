"""The default with each of its heuristics switched off by a key."""

from collections.abc import Iterator

from benchmarks.plan import FINAL_EVALUATION, Plan, Setting
from benchmarks.sections.recipe import task

# About the steps after which the default stops by itself. The lander ends its episodes on purpose.
STEPS = {"hopper": 30_000, "walker2d": 40_000, "halfcheetah": 50_000, "lunarlander": 20_000}
SEEDS, SEEDS_OF_THE_DEFAULT = 2, 4
SWITCHES = [
    "reward_model=gail",
    "reward_model=proximity",
    "reward_model.proximity_progress=false",
    "reward_model.absorbing=false",
    "reward_model.cap_absorbing=false",
    "reward_model.absorbing_depth=null",
    "reward_model.max_logit_gap=null",
    "reward_model.window=null",
    "guidance.warm_start_updates=0",
    "guidance.cloning_weight=0",
    "guidance.demo_share=0",
    "agent.standardize_rewards=false",
    "agent.learn_temperature=false",
    "agent.entropy_in_targets=true",
    "agent.gamma=0.99",
    "agent.n_step=1",
    "agent.average_rate=1",
    "agent.anneal_to=1",
    "agent.critic_layer_norm=false",
    "agent.actor_start_updates=0",
    "env.training_time_limit=null",
    "agent.n_step_share=0",
    "agent.widen_to=null",
]
# Each of these seems to do nothing alone, so they are also switched off together.
PAIR = "reward_model.absorbing_depth=null reward_model.window=null"
TOGETHER = {
    "absorbing_depth and window": PAIR,
    "those, cap_absorbing and average_rate": (
        f"{PAIR} reward_model.cap_absorbing=false agent.average_rate=1"
    ),
}


def ablation(plan: Plan) -> Iterator[Setting]:
    for env in (each for each in STEPS if each in plan.episodes):
        chosen = [*task(plan, env), f"steps={STEPS[env]}", *FINAL_EVALUATION]
        yield plan.train("the default", env, chosen, SEEDS_OF_THE_DEFAULT)
        for switch in SWITCHES:
            yield plan.train(switch, env, [*chosen, switch], SEEDS)
        for row, switches in TOGETHER.items():
            yield plan.train(row, env, [*chosen, *switches.split()], SEEDS_OF_THE_DEFAULT)
