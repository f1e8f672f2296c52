"""Refuses, before training, an updater whose needs the run does not meet."""

from imitation.errors import ImitationError
from imitation.protocols import Context, Need, Updater


def refuse_unmet(group: str, updater: Updater, context: Context) -> None:
    demos = context.demos
    shortfalls = {
        Need.DEMO_ACTIONS: (
            demos is not None and demos.has_actions,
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
    }
    for need, override in updater.needs.items():
        met, shortfall = shortfalls[need]
        if not met:
            raise ImitationError(f"{group}={updater.name} needs {shortfall}. Use {override}.")
