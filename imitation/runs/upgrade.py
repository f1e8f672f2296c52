"""Brings the config of an earlier release's run up to date."""

from copy import deepcopy
from typing import Any, NamedTuple


class Added(NamedTuple):
    """A key or a whole group, and the value under which a run behaves as it did without it."""

    key: str
    old_behaviour: Any
    targets: str = ""
    """Those of our classes that have the key, if not every option of its group does."""


RECIPE_OF_1_1 = {
    **{"least_horizon": 25, "horizon_growth": 8, "most_horizon": 100},
    **{"n_step_growth": 0.6, "most_n_step": 8, "n_step_share": 0.125},
    **{"episode_horizons": 8, "arrival_margin": 2.5},
    **{"least_steps": 15_000, "cloning_updates_per_step": 0.0, "most_cloning_updates": 20_000},
    **{"most_steps": 150_000, "fixed_steps": 100_000, "expected_steps": 50_000},
    **{"updates_per_step": 0.5, "demo_share": 0.12, "residual_scale": 0.2, "patience": 300_000},
    **{"goal_residual_steps": 150_000, "goal_residual_scale": 0.2},
    **{"goal_updates_per_step": 0.5, "goal_patience": 300_000},
    **{"warm_start_updates": 1000, "cloning_updates": 2000, "goal_cloning_updates": 10_000},
    **{"reward_updates": 3, "on_policy_reward_updates": 16, "visit_memory": 10_000},
    **{"validation_steps": 5000, "least_episodes": 5, "most_episodes": 25},
    **{"validation_share": 0.1, "clone_margin": 0.02, "goal_rest": 3},
    **{"rl_horizons": 5, "rl_gammas": [0.95, 0.995], "rl_n_step": 3},
    **{"motion_gamma": 0.93, "motion_steps": 150_000, "motion_episode_steps": 100},
    **{"motion_validation_episodes": 10, "motion_rest": 3, "style_steps": 300_000},
    **{"robust_gamma": 0.96, "robust_steps": 200_000, "goal_validation_episodes": 50},
    **{"goal_retargeting_steps": 0, "goal_retargeting_share": 0.0, "goal_steps": 150_000},
}
"""Its runs stored `null` and `auto`, and these constants complete them as it would have."""
SELECTION_OF_1_1 = {
    **dict.fromkeys(("stop", "episodes", "episode_steps", "rest_after_loss", "margin")),
    **{"least_steps": 15_000, "interval": 2000, "interval_share": 0.06, "rest": 3},
    **{"enough": 0.95, "gain": 0.01, "patience": 300_000, "patience_share": 0.75},
}
ADDED = [
    Added("recipe", RECIPE_OF_1_1),
    Added("recipe.most_observed", 64),
    Added("selection", SELECTION_OF_1_1),
    Added("selection.by", "closeness"),
    Added("selection.depth", 0.2),
    Added("success", {"conditions": [], "examples": None, "marks": None}),
    Added("guidance.retargeting_steps", 0, "Guidance"),
    Added("guidance.retargeting_noise", 0.1, "Guidance"),
    Added("guidance.retargeting_updates", 20_000, "Guidance"),
    Added("goal", "auto"),
    Added("imitates", None),
    Added("time_scale", "auto"),
    Added("demos.fps", None),
    Added("demos.select", "all"),
    Added("demos.avoid", 0.25),
    Added("demos.reaction_steps", None),
    Added("demos.fields.quality", []),
    Added("demos.fields.interventions", []),
    Added("reward_model.env_weight", None),
    Added("agent.n_step_share", None, "SAC TD3 DDPG DQN"),
    Added("agent.widen_to", 2.0, "SAC TD3 DDPG DQN"),
    Added("agent.observation_gain", 1.0, "SAC TD3 DDPG"),
    Added("agent.reward_memory", 300, "SAC TD3 DDPG DQN Choice"),
    Added("agent.std_learning_rate", 3e-3, "SAC"),
    Added("agent.temperature_limit", None, "SAC"),
    Added("reward_model.penalty_rate", 0.05, "GAIL GAILProximity AIRL GCL"),
    Added("reward_model.waiting", 0.1, "Proximity"),
    Added("reward_model.neighbourhood", 0.2, "Proximity"),
    Added("reward_model.proximity_waiting", 0.1, "GAILProximity"),
    Added("reward_model.proximity_neighbourhood", 0.2, "GAILProximity"),
    Added("reward_model.goal_weight", 0.0, "Success"),
    Added("compile", False),
    Added("bfloat16", False),
    Added("minutes", None),
    Added("step_seconds", 0.0),
    Added("init", None),
    Added("expert", None),
    Added("vecnormalize", None),
    Added("demos.held_out", 0.0),
    Added("demos.fields.tasks", []),
    Added("demos.scale_columns", []),
    Added("demos.action_order", []),
    Added("demos.flip_actions", []),
    Added("demos.columns", []),
    Added("demos.verify", False),
    Added("env.success_at", "any", "Environment"),
    Added("demos.cameras", None),
    Added("demos.image_size", None),
    Added("demos.most_pixels", None),
    Added("env.task", None, "Environment"),
    Added("env.image_encoder", None, "Environment NoEnvironment"),
    Added("env.log_info", [], "Environment"),
    Added("keep", "last"),
    Added("agent.patience", None, "BC"),
    Added("agent.refit", False, "BC"),
    Added("agent.rescue_error", None, "DAgger"),
    Added("agent.action_noise", 0.0, "DAgger"),
    Added("agent.weight_decay", 0.0, "DAgger"),
    Added("agent.demo_updates", 0, "DAgger"),
    Added(
        "person", dict.fromkeys(("keys", "strength", "waits", "device")) | {"speed": 1.0, "port": 0}
    ),
    Added("reward_model.memory", None, "Proximity"),
    Added("reward_model.proximity_memory", None, "GAILProximity"),
    Added("reward_model.progress", False, "Proximity"),
    Added("reward_model.proximity_progress", False, "GAILProximity"),
    Added("policy.magnify_gaps", False, "MlpPolicy"),
    Added("policy.history", 1, "MlpPolicy CnnPolicy"),
    Added("policy.chunk", 1, "MlpPolicy CnnPolicy"),
    Added("policy.execute", None, "MlpPolicy CnnPolicy"),
    Added("policy.ensemble", None, "MlpPolicy CnnPolicy"),
    Added("agent.residual", False, "SAC TD3 DDPG"),
    Added("agent.residual_scale", 0.5, "SAC TD3 DDPG"),
    Added("guidance.inverse_updates_per_step", 0.0, "Guidance"),
    Added("reward_model.expert_share", 0.0, "PWIL RED Density OptimalTransport"),
    Added("agent.saturation_weight", 0.0, "TD3 DDPG"),
    Added("agent.target_std", None, "SAC"),
    Added("agent.entropy_in_targets", True, "SAC"),
    Added("agent.standardize_rewards", False, "SAC TD3 DDPG DQN"),
    Added("reward_model.max_logit_gap", None, "GAIL AIRL GCL"),
    Added("reward_model.absorbing_depth", None, "GAIL AIRL GCL"),
]


def upgraded(config: dict[str, Any]) -> dict[str, Any]:
    config = deepcopy(config)
    for key, value, targets in ADDED:
        *parents, name = key.split(".")
        section: Any = config
        for parent in parents:
            section = section.get(parent) if isinstance(section, dict) else None
        if not (section and isinstance(section, dict)):
            continue
        path = str(section.get("_target_")).split(".")
        if not targets or (path[0] == "imitation" and path[-1] in targets.split()):
            section.setdefault(name, deepcopy(value))
    return config
