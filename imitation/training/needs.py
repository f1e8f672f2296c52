"""Refuses, before training, an updater whose needs the run does not meet."""

from imitation.agents.base import Agent
from imitation.errors import ImitationError
from imitation.protocols import Context, Need
from imitation.rewards.base import RewardModel


def refuse_unmet(group: str, updater: Agent | RewardModel, agent: Agent, context: Context) -> None:
    demos = context.demos
    shortfalls = {
        Need.DEMO_ACTIONS: (
            demos is not None and (demos.has_actions or demos.actions_are_inferred),
            "actions in the demonstrations, which have none",
        ),
        Need.DEMO_REWARDS: (
            demos is not None and demos.has_rewards,
            "rewards in the demonstrations, which have none",
        ),
        Need.BOUNDED_ACTIONS: (
            context.spaces.bounded,
            f"finite action bounds, but the env's actions are {context.spaces.action_space}",
        ),
        Need.CONTINUOUS_ACTIONS: (
            not context.spaces.discrete,
            "continuous actions, but the env's are discrete",
        ),
        Need.DISCRETE_ACTIONS: (
            context.spaces.discrete,
            "discrete actions, but the env's are continuous",
        ),
        Need.LOG_PROBS: (
            agent.stochastic,
            f"the probabilities of actions, which agent={agent.name} does not have",
        ),
        Need.REPLAY: (
            agent.replays,
            f"an agent that learns from replay, unlike agent={agent.name}",
        ),
        Need.EXPERT: (context.expert is not None, "an expert to ask"),
    }
    for need, override in updater.needs.items():
        met, shortfall = shortfalls[need]
        if not met:
            raise ImitationError(f"{group}={updater.name} needs {shortfall}. Use {override}.")


def refuse_misfits(agent: Agent, context: Context) -> None:
    if context.environment is None and agent.round_steps:
        raise ImitationError(
            f"agent={agent.name} learns by stepping an env, and env=none has none. "
            "Choose an env, or leave out agent= to clone the demonstrations."
        )
    window, stride = agent.final_policy.window, context.demos.stride if context.demos else 1
    if agent.guided and stride > 1 and max(window.history, window.chunk, window.steps) > 1:
        raise ImitationError(
            f"demos.stride={stride} leaves no two steps in a row, from which a policy with a "
            "history, chunks or a memory learns. Use demos.stride=1."
        )
