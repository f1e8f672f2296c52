"""Demonstrations that say only part of what is wanted: some columns, or a manner for a task."""

from imitation.recipes.draft import Constants, Draft, Method
from imitation.task.facts import Facts

DEMO_ROWS = ("guidance.demo_share", "reward_model.expert_share")
CLONING = ("warm_start_updates", "cloning_weight", "inverse_updates_per_step")


def style(draft: Draft, facts: Facts, method: Method, constants: Constants) -> None:
    if facts.shows_some_columns:
        unusable = (*DEMO_ROWS, *(f"guidance.{key}" for key in CLONING))
        why = "a policy reads the whole observation, and the demonstrations have only some columns"
        draft.overrule(dict.fromkeys(unusable, 0), why)
        for key in ("discriminator.inputs", "reward_model.inputs"):
            if draft[key] == "state_action" and not facts.shows_actions:
                draft.overrule({key: "state_next_state"}, "the demonstrations have no actions")
    if draft["imitates"] and draft["reward_model.env_weight"]:
        if not facts.shows_rewards:
            draft.overrule(dict.fromkeys(DEMO_ROWS, 0), "the demonstrations have no env rewards")
        draft.choose(
            {"steps": constants.style_steps, "selection.stop": False, "keep": "last"},
            "closeness says nothing of the env's reward",
        )
