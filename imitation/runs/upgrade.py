"""Brings the config of an earlier release's run up to date."""

from copy import deepcopy
from typing import Any, NamedTuple


class Added(NamedTuple):
    """A key or a whole group, and the value under which a run behaves as it did without it."""

    key: str
    old_behaviour: Any
    target: str | None = None
    """The `_target_` of its group, if only one option has the key."""


ADDED = [
    Added("compile", False),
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
    Added("env.success_at", "any", "imitation.envs.Environment"),
    Added("demos.cameras", None),
    Added("demos.image_size", None),
    Added("env.task", None, "imitation.envs.Environment"),
    Added("env.image_encoder", None, "imitation.envs.Environment"),
    Added("env.image_encoder", None, "imitation.envs.NoEnvironment"),
    Added("env.log_info", [], "imitation.envs.Environment"),
    Added("keep", "last"),
    Added("agent.refit", False, "imitation.agents.BC"),
    Added("reward_model.memory", None, "imitation.rewards.Proximity"),
    Added("reward_model.proximity_memory", None, "imitation.rewards.GAILProximity"),
    Added("reward_model.progress", False, "imitation.rewards.Proximity"),
    Added("reward_model.proximity_progress", False, "imitation.rewards.GAILProximity"),
    Added("policy.magnify_gaps", False, "imitation.nets.MlpPolicy"),
    *(
        Added(f"policy.{key}", value, f"imitation.nets.{name}")
        for key, value in {"history": 1, "chunk": 1, "execute": None, "ensemble": None}.items()
        for name in ("MlpPolicy", "CnnPolicy")
    ),
    *(
        Added(f"agent.{key}", value, f"imitation.agents.{name}")
        for key, value in {"residual": False, "residual_scale": 0.5}.items()
        for name in ("SAC", "TD3", "DDPG")
    ),
    Added("guidance.inverse_updates_per_step", 0.0, "imitation.agents.Guidance"),
    Added("reward_model.expert_share", 0.0, "imitation.rewards.PWIL"),
    *(
        Added("agent.saturation_weight", 0.0, f"imitation.agents.{name}")
        for name in ("TD3", "DDPG")
    ),
    Added("agent.target_std", None, "imitation.agents.SAC"),
    Added("agent.entropy_in_targets", True, "imitation.agents.SAC"),
    *(
        Added("agent.standardize_rewards", False, f"imitation.agents.{name}")
        for name in ("SAC", "TD3", "DDPG", "DQN")
    ),
    *(
        Added(f"reward_model.{key}", None, f"imitation.rewards.{name}")
        for key in ("max_logit_gap", "absorbing_depth")
        for name in ("GAIL", "AIRL", "GCL")
    ),
]


def upgraded(config: dict[str, Any]) -> dict[str, Any]:
    config = deepcopy(config)
    for key, value, target in ADDED:
        *parents, name = key.split(".")
        section: Any = config
        for parent in parents:
            section = section.get(parent) if isinstance(section, dict) else None
        if section and isinstance(section, dict) and target in (None, section.get("_target_")):
            section.setdefault(name, deepcopy(value))
    return config
