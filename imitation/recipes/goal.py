"""A task in which something must be hit, which takes precision."""

import math

from imitation.recipes.draft import Constants, Draft, Method, is_open
from imitation.task.facts import Facts


def goal(draft: Draft, facts: Facts, method: Method, constants: Constants) -> None:
    updates, why = constants.goal_cloning_updates, "a clone that walks well still misses a goal"
    draft.choose({"agent.updates": updates, "policy.magnify_gaps": True}, why)
    if draft["init"] is None:
        draft.choose({"guidance.warm_start_updates": updates}, why)

    has_clone = draft["init"] is not None or draft["guidance.warm_start_updates"]
    infers_actions = draft["guidance.inverse_updates_per_step"] and not facts.shows_actions
    can_freeze = facts.has_continuous_actions and not (infers_actions or method.reward_reads_policy)
    if draft["imitates"] and has_clone and can_freeze:
        draft.choose({"agent.residual": True}, "a young critic would spoil the clone's precision")

    key, limit = "env.training_time_limit", constants.arrival_margin * facts.arrival
    if is_open(key, draft.asked.get(key)) and limit <= min(facts.lengths, default=0) - 1:
        why = "the demonstrations have long arrived by then, and only wait"
        draft.choose({key: math.ceil(limit)}, why)
        draft.choose({"selection.episode_steps": min(math.ceil(limit), facts.time_limit)}, why)

    # For the same reason real gains in closeness are small, and most validations run to their end.
    why = "a policy that often misses narrowly is already about as close as the expert"
    draft.choose({"steps": constants.fixed_steps, "selection.stop": False}, why)
    draft.choose({"selection.margin": 0.0, "selection.rest_after_loss": constants.goal_rest})
