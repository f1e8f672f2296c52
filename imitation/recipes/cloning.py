"""A method that takes no env steps."""

from imitation.recipes.draft import Constants, Draft, Method
from imitation.task.facts import Facts


def cloning(draft: Draft, facts: Facts, method: Method, constants: Constants) -> None:
    draft.choose({"steps": 0, "selection.stop": False})
    draft.overrule({"steps": 0, "selection.stop": False}, "this method takes no env steps")
    draft.choose({"keep": "best" if draft["agent.refit"] else "last"})
    if draft["goal"]:
        return
    updates = round(constants.cloning_updates_per_step * facts.shown_steps)
    if (updates := min(updates, constants.most_cloning_updates)) > constants.cloning_updates:
        draft.choose({"agent.updates": updates}, f"there are {facts.shown_steps:,} steps to learn")
