"""A method that aims at something else than the demonstrations, such as the env's reward."""

from imitation.recipes.draft import Constants, Draft, Method
from imitation.task.facts import Facts


def reinforcement(draft: Draft, facts: Facts, method: Method, constants: Constants) -> None:
    draft.choose({"env.training_time_limit": None, "agent.observation_gain": 1.0})
    length = min(facts.time_limit, draft["env.training_time_limit"] or facts.time_limit)
    least, most = constants.rl_gammas  # As in TD-MPC2 (Hansen et al. 2024).
    gamma = min(max(1 - constants.rl_horizons / max(length, 1), least), most)
    draft.choose({"agent.gamma": round(gamma, 3)}, f"a training episode has up to {length} steps")
    draft.choose({"agent.n_step": constants.rl_n_step, "agent.n_step_share": 0.0})
    draft.choose({"selection.stop": False})
    draft.choose(
        {"steps": constants.fixed_steps, "keep": "last"},
        "closeness to demonstrations is not this method's aim",
    )
