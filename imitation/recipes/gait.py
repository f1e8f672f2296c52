"""The default recipe: move as the demonstrations do. docs/recipe.md gives its formulas."""

from statistics import fmean

from imitation.recipes.draft import Constants, Draft, Method
from imitation.task.facts import Facts


def gait(draft: Draft, facts: Facts, method: Method, constants: Constants) -> None:
    usual = "agent.updates_per_step agent.residual_scale guidance.demo_share selection.patience"
    draft.choose({key: getattr(constants, key.partition(".")[2]) for key in usual.split()})
    choose_horizons(draft, facts, constants)
    choose_cloning(draft, method, constants)
    choose_reward(draft, method, constants)
    choose_budget(draft, facts, constants)
    choose_validation(draft, facts, constants)
    draft.choose({"env.success_at": "last" if facts.holds_its_goal else "any"})


def choose_horizons(draft: Draft, facts: Facts, constants: Constants) -> None:
    """Where a state changes little in a step, an action takes many steps to show its worth."""
    scale = draft["time_scale"]
    horizon = constants.least_horizon + constants.horizon_growth * scale
    horizon = round(min(constants.most_horizon, horizon))
    n_step = round(min(constants.most_n_step, 1 + constants.n_step_growth * scale))
    draft.choose({"agent.n_step_share": constants.n_step_share * draft.is_open("agent.n_step")})
    draft.choose(
        {"agent.gamma": round(1 - 1 / horizon, 3), "agent.n_step": n_step},
        f"the demonstrated state moves by one deviation in {scale:.3g} steps",
    )
    # Shorter episodes see the start more often, and waste less on an agent that is stuck.
    limit, key = constants.episode_horizons * horizon, "env.training_time_limit"
    while draft.is_open(key) and limit < max(facts.lengths, default=0):
        if facts.repeats_after(limit):
            draft.choose({key: limit}, "from then on the demonstrations only repeat themselves")
        limit *= 2
    draft.choose({key: None})


def choose_cloning(draft: Draft, method: Method, constants: Constants) -> None:
    if draft["init"] is not None:
        draft.choose({"guidance.warm_start_updates": 0}, "cloning would overwrite that policy")
    draft.choose({"guidance.warm_start_updates": constants.warm_start_updates})
    draft.choose({"agent.updates": constants.cloning_updates})
    if method.needs_residual:
        draft.overrule({"agent.residual": True}, "this policy can only be frozen and corrected")
    draft.choose({"agent.residual": False, "policy.magnify_gaps": False})


def choose_reward(draft: Draft, method: Method, constants: Constants) -> None:
    if method.is_on_policy:
        updates = constants.on_policy_reward_updates
        draft.choose({"reward_model.updates": updates}, "an on-policy agent's rounds are long")
        draft.choose({"reward_model.normalize_returns": True}, "it does not scale its rewards")
    draft.choose({"reward_model.updates": constants.reward_updates})
    for key, off in (("reward_model.normalize_returns", False), ("reward_model.env_weight", 0.0)):
        draft.choose({key: method.defaults.get(key, off)})
    # Demonstration rows show the way out of a place, and so must keep their worth there.
    has_demo_rows = method.replays_demos and draft["guidance.demo_share"]
    memory = None if has_demo_rows or draft["reward_model.frozen"] else constants.visit_memory
    draft.choose({"reward_model.memory": memory, "reward_model.proximity_memory": memory})


def choose_budget(draft: Draft, facts: Facts, constants: Constants) -> None:
    if not facts.closeness_ranks and draft["keep"] != "best":
        why = "the demonstrations differ too much for closeness to rank policies"
        draft.choose({"keep": "last", "selection.stop": False}, why)
    choose_to_stop(draft, constants.most_steps)
    draft.choose({"keep": "best"}, "it imitates, so closeness to the demonstrations can choose")
    draft.choose({"selection.stop": False})


def choose_to_stop(draft: Draft, most_steps: int) -> None:
    if draft.is_open("steps"):
        why = "it stops when it gains nothing more" * draft.is_open("selection.stop")
        draft.choose({"steps": most_steps, "selection.stop": True}, why)


def choose_validation(draft: Draft, facts: Facts, constants: Constants) -> None:
    draft.choose({"selection.margin": constants.clone_margin, "selection.rest_after_loss": 0})
    draft.choose({"selection.by": "closeness", "guidance.retargeting_steps": 0})
    soon = int(min(constants.least_steps, constants.validation_share * facts.affordable_steps))
    why = "its time allows few steps" * (soon < constants.least_steps)
    draft.choose({"selection.least_steps": soon}, why)
    if not facts.lengths:
        draft.choose({"selection.episode_steps": 0, "selection.episodes": 0})
        draft.overrule({"selection.stop": False}, "there are no demonstrations to come close to")
        return
    # By twice the longest demonstration, an episode has shown how it compares.
    draft.choose({"selection.episode_steps": min(facts.time_limit, 2 * max(facts.lengths))})
    steps, longest = draft["steps"], max(1, draft["selection.episode_steps"])
    wanted = round(constants.validation_steps / fmean(min(n, longest) for n in facts.lengths))
    wanted = min(max(wanted, constants.least_episodes), constants.most_episodes)
    affordable = int(constants.validation_share * min(steps, facts.affordable_steps) / longest)
    draft.choose({"selection.episodes": max(1, min(wanted, affordable))})
    # The first policy and the last are both validated, and as much again goes into training.
    if 0 < steps < (least := 4 * draft["selection.episodes"] * longest):
        why = f"there is no room to validate policies below steps={least}"
        draft.overrule({"keep": "last", "selection.stop": False}, why)
