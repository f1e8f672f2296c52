"""A robot that is to move as its clips do. docs/motion.md gives the method."""

from imitation.recipes.draft import Constants, Draft, Method
from imitation.task.facts import Facts


def motion(draft: Draft, facts: Facts, method: Method, constants: Constants) -> None:
    draft.choose({f"env.{key}": value for key, value in facts.robot.items()})
    draft.choose({"agent.observation_gain": 1.0})
    if not draft["imitates"]:
        return
    if draft["env.randomize"]:
        why = "a push fells a robot only a second later, and pushes are rare"
        draft.choose({"agent.gamma": constants.robust_gamma}, why)
    if facts.sprints:
        why = "in a sprint, where a foot lands shows its worth only a stride later"
        draft.choose({"agent.gamma": constants.robust_gamma}, why)
    draft.choose(
        {"agent.gamma": constants.motion_gamma, "agent.n_step": 1, "agent.n_step_share": 0.0},
        "a clip says at every step what is right, so an action soon shows its worth",
    )
    draft.choose(
        {"env.training_time_limit": min(constants.motion_episode_steps, facts.time_limit)},
        "short episodes start in more of the clip's frames",
    )
    draft.choose({"selection.episode_steps": facts.time_limit, "keep": "best"})
    draft.choose({"selection.rest_after_loss": constants.motion_rest})
    if draft.is_open("steps"):
        draft.choose({"selection.episodes": constants.motion_validation_episodes})
        why = "it stops when it gains nothing more" * draft.is_open("selection.stop")
        budget = constants.robust_steps if draft["env.randomize"] else constants.motion_steps
        draft.choose({"steps": budget, "selection.stop": True}, why)
