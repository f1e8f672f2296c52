"""From a task's facts to a complete config. A recipe is a file, and reads nothing else.

Each one fills only the keys that are still open. So the particular recipes come first and say how
they differ, and `gait` gives the rest.
"""

from collections.abc import Mapping
from typing import Any

from imitation.recipes.cloning import cloning
from imitation.recipes.draft import Constants, Draft, Method
from imitation.recipes.gain import choose_gain
from imitation.recipes.gait import gait
from imitation.recipes.goal import choose_goal, goal
from imitation.recipes.motion import motion
from imitation.recipes.reinforcement import reinforcement
from imitation.recipes.schedule import choose_schedule
from imitation.recipes.style import style
from imitation.task.facts import Facts


def complete(keys: Mapping[str, Any], facts: Facts, method: Method, constants: Constants) -> Draft:
    """`keys` is a flat config, in which null and `auto` leave a key to the recipe."""
    draft = Draft(keys)
    choose_goal(draft, facts, method)
    draft.choose({"imitates": method.imitates and bool(facts.lengths)})
    draft.choose({"time_scale": facts.time_scale, "step_seconds": facts.step_seconds})
    # Gaits and robots learned no better with it, and perhaps a little worse.
    draft.choose({"bfloat16": draft["goal"] or not method.takes_steps})
    applies = {
        cloning: not method.takes_steps,
        motion: facts.robot,
        reinforcement: not draft["imitates"],
        style: facts.shows_some_columns or (draft["imitates"] and draft["reward_model.env_weight"]),
        goal: draft["goal"],
        gait: True,
    }
    recipes = [recipe for recipe, is_used in applies.items() if is_used]
    for recipe in recipes:
        recipe(draft, facts, method, constants)
    choose_gain(draft, facts, constants)
    choose_schedule(draft, constants)
    draft.name = recipes[0].__name__
    return draft
