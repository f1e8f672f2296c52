"""How far a run turns down an observation of many numbers."""

from imitation.recipes.draft import Constants, Draft
from imitation.task.facts import Facts


def choose_gain(draft: Draft, facts: Facts, constants: Constants) -> None:
    """A policy that is given or frozen keeps its own."""
    count, is_new = facts.observed_numbers, draft["init"] is None and not draft["agent.residual"]
    if count > constants.most_observed and is_new and facts.has_continuous_actions:
        why = f"{count} observed numbers would drown the action in a critic"
        draft.choose({"agent.observation_gain": round(constants.most_observed / count, 3)}, why)
    draft.choose({"agent.observation_gain": 1.0})
