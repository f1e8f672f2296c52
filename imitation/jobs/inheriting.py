"""Which policy, agent, reward and envs a run has where the user names none."""

from collections.abc import Sequence
from pathlib import Path

from imitation.config.composition import compose_config, group_options
from imitation.config.inputs import PERSON, Config, is_robot, names_a_function
from imitation.errors import ImitationError
from imitation.runs.folder import RunFolder
from imitation.runs.settings import by_key, differing_keys, flattened, values_by_key

SETTING_DEFAULTS = ("env", "agent", "policy", "guidance")
DEFAULT_AGENT = "imitation.agents.SAC"
TRACKING, OF_TRACKING = (
    "imitation.rewards.Tracking",
    ("reward_model.weights", "reward_model.widths"),
)
SAMPLING = [f"imitation.nets.{name}Policy" for name in ("Flow", "Diffusion", "Gmm")]


def with_inherited_keys(config: Config, overrides: Sequence[str]) -> Config:
    """Keys that the user has chosen stay as they are.

    Agents have different default networks, which is no mismatch of the user's: a key of the policy
    that neither run chose takes the earlier value.
    """
    if config["init"] is None:
        return config
    policy, chosen = config["policy"], _chosen(config, overrides)
    if (earlier := RunFolder.of_policy(str(config["init"]))) and earlier.config.exists():
        theirs = earlier.read_config_as_asked().get("policy", {})
        if _is_more_than_a_network(theirs) and "policy" not in chosen:
            policy = theirs | {k: value for k, value in policy.items() if f"policy.{k}" in chosen}
        chosen |= by_key(earlier.read_summary()["overrides"]).keys()
        if theirs.get("_target_") == policy["_target_"]:
            policy = policy | {
                k: value for k, value in theirs.items() if f"policy.{k}" not in chosen
            }
    return config | {"policy": policy}


def with_suitable_agent(config: Config, overrides: Sequence[str]) -> Config:
    """A clone that samples is fine-tuned by best-of-N. Only `agent=` changes that, and no key."""
    if config["policy"]["_target_"] not in SAMPLING or config["agent"]["_target_"] != DEFAULT_AGENT:
        return config
    earlier = RunFolder.of_policy(str(config["init"])) if config["init"] else None
    if earlier and earlier.read_summary().get("method", "").endswith("+residual"):
        return config
    agent = compose_config(["agent=choice"])["agent"]
    chosen = [key for key in _chosen(config, overrides) if key.partition(".")[0] == "agent"]
    names = {key.partition(".")[2] for key in chosen}
    if "" in names:
        return config
    for name in sorted(names - agent.keys()):
        raise ImitationError(
            f"A policy that samples is fine-tuned by agent=choice, which has no agent.{name}. "
            "Leave it out, or add agent=sac to learn a residual."
        )
    return config | {"agent": agent | {name: config["agent"][name] for name in names}}


def with_suitable_reward(config: Config, overrides: Sequence[str]) -> Config:
    """A robot tracks its clips, unless it also has a task: then they give only its style."""
    if not is_robot(config):
        return config
    reward, env = config["reward_model"], config["env"]
    has_a_task = reward.get("env_weight") or env.get("tracks") is False
    if reward["_target_"] == TRACKING and has_a_task and "reward_model" not in by_key(overrides):
        for key in sorted(key for key in by_key(overrides) if key.startswith(OF_TRACKING)):
            raise ImitationError(f"{key} is a key of tracking. Add reward_model=tracking.")
        shared = {key: reward[key] for key in ("env_weight", "normalize_returns", "terms")}
        reward = compose_config(["reward_model=gail_proximity"])["reward_model"] | shared
    tracks = reward["_target_"] == TRACKING if env.get("tracks") == "auto" else env.get("tracks")
    model = str(Path(str(env.get("model"))).expanduser().absolute())  # Any folder may open the run.
    return config | {"reward_model": reward, "env": env | {"tracks": tracks, "model": model}}


def with_suitable_envs(config: Config, overrides: Sequence[str]) -> Config:
    """A person follows one episode at a time, and so may a function."""
    is_one = config["expert"] == PERSON or names_a_function(config["expert"])
    if (
        not is_one
        or "num_envs" not in config["env"]
        or "env.num_envs" in _chosen(config, overrides)
    ):
        return config
    return config | {"env": config["env"] | {"num_envs": 1}}


def _is_more_than_a_network(policy: Config) -> bool:
    """Such a clone is fine-tuned as it is, so the user need not describe it again."""
    return "recurrent_size" in policy or max(policy.get(key, 1) for key in ("history", "chunk")) > 1


def _chosen(config: Config, overrides: Sequence[str]) -> set[str]:
    """On the command line, or in a file that is not one of our defaults."""
    given, ours = values_by_key(each for each in overrides if "=" in each), group_options()
    groups = [f"{g}={given[g]}" for g in SETTING_DEFAULTS if given.get(g) in ours[g]]
    groups += ["env.id=any"] * ("env=gym" in groups)
    return {
        *by_key(overrides),
        *differing_keys(flattened(config), flattened(compose_config(groups))),
    }
