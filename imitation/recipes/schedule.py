"""How often a run logs, evaluates and saves."""

from imitation.recipes.draft import Constants, Draft


def choose_schedule(draft: Draft, constants: Constants) -> None:
    length = draft["steps"] or draft["agent.updates"] or 0
    length = min(length, constants.expected_steps) if draft["selection.stop"] else length
    for event, times in (("log", 50), ("evaluate", 10), ("checkpoint", 10)):
        draft.choose({f"schedule.{event}_every": max(1, length // times)})
