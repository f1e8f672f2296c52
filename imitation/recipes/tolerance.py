"""How near to the expert's closeness a run must come, and by how much it must beat its clone."""

from imitation.recipes.draft import Constants, Draft
from imitation.task.closeness import LEAST_TO_COMPARE
from imitation.task.facts import Facts


def choose_tolerance(draft: Draft, facts: Facts, constants: Constants) -> None:
    """An estimated closeness is too high to reach, and so is a measured one without cloning."""
    is_measured = len(facts.lengths) >= LEAST_TO_COMPARE and not (draft["goal"] or facts.robot)
    is_strict = is_measured and draft["guidance.cloning_weight"] and facts.shows_actions
    share = constants.measured_tolerance if is_strict else 1
    why = "the demonstrations measure the expert's closeness on each other"
    draft.choose(
        {
            "selection.enough": round(1 - share * constants.tolerance, 6),
            "selection.margin": round(share * constants.clone_margin, 6),
        },
        why * bool(share != 1 and draft["selection.stop"]),
    )
