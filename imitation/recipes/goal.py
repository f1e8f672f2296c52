"""A task in which something must be hit, which takes precision."""

import math

from imitation.recipes.draft import Constants, Draft, Method, is_open
from imitation.recipes.gait import choose_to_stop
from imitation.task.facts import Facts


def choose_goal(draft: Draft, facts: Facts, method: Method) -> None:
    reasons = {
        "the env reports success": facts.reports_success,
        "the reward pays for reaching one": method.judges_by == "inferred_success",
        "the demonstrations show one": facts.shows_a_goal,
    }
    why = next((reason for reason, holds in reasons.items() if holds), "")
    neither = "neither the env nor the demonstrations show one" * facts.has_env
    draft.choose({"goal": bool(why)}, why or neither)
    draft.choose({"success.conditions": [*facts.goal_conditions] if draft["goal"] else []})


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

    judge = method.judges_by or ("inferred_success" if draft["success.conditions"] else None)
    if judge and draft["imitates"] and method.takes_steps and facts.lengths:
        draft.choose({"selection.by": judge}, "closeness cannot tell a near miss from a success")
    if draft["selection.by"] not in (None, "closeness"):
        choose_by_success(draft, facts, method, constants)

    # Without that, real gains in closeness are small, and most validations run to their end.
    why = "a policy that often misses narrowly is already about as close as the expert"
    draft.choose({"steps": constants.fixed_steps, "selection.stop": False}, why)
    draft.choose({"selection.margin": 0.0, "selection.rest_after_loss": constants.goal_rest})


def choose_by_success(draft: Draft, facts: Facts, method: Method, constants: Constants) -> None:
    limit = min(facts.time_limit, 2 * max(facts.lengths, default=facts.time_limit))
    if limit < facts.time_limit:
        draft.choose({"env.training_time_limit": limit}, "by then an episode has failed")
    if method.chooses_samples and not facts.can_retarget:
        why = "choosing among samples gains slowly, and by less than a validation can tell"
        draft.choose({"keep": "last", "selection.stop": False}, why)
    draft.choose({"selection.episode_steps": limit, "keep": "best"})
    pays_for_nearing = method.judges_by and draft["reward_model.goal_weight"] != 0
    if pays_for_nearing and draft["success.conditions"] and draft["agent.residual"]:
        choose_residual(draft, constants)
    choose_to_stop(draft, constants.goal_steps)
    budget = min(draft["steps"], facts.affordable_steps)
    affordable = int(constants.validation_share * budget / max(1, draft["selection.episode_steps"]))
    draft.choose(
        {"selection.episodes": max(1, min(constants.goal_validation_episodes, affordable))}
    )
    if facts.can_retarget and draft["success.conditions"]:
        steps = int(constants.goal_retargeting_share * budget)
        draft.choose(
            {"guidance.retargeting_steps": min(steps, constants.goal_retargeting_steps)},
            "the actions move a hand, whose path can be shifted with the things that it touches",
        )


def choose_residual(draft: Draft, constants: Constants) -> None:
    why = "the reward shows the way, and replayed demonstrations promise more than the clone does"
    draft.choose({"guidance.demo_share": 0.0}, why)
    draft.choose({"agent.residual_scale": constants.goal_residual_scale})
    draft.choose({"agent.updates_per_step": constants.goal_updates_per_step})
    draft.choose({"selection.patience": constants.goal_patience})
    choose_to_stop(draft, constants.goal_residual_steps)
