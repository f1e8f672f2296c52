"""A method that takes no env steps."""

from imitation.recipes.draft import Constants, Draft, Method
from imitation.task.facts import Facts


def cloning(draft: Draft, facts: Facts, method: Method, constants: Constants) -> None:
    draft.choose({"steps": 0, "selection.stop": False})
    draft.overrule({"steps": 0, "selection.stop": False}, "this method takes no env steps")
    draft.choose({"keep": "best" if draft["agent.refit"] else "last"})
