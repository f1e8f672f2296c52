"""What the clone that a run practises from changes in its config."""

from collections.abc import Sequence

from imitation.config.composition import compose_config, group_options
from imitation.config.inputs import Config
from imitation.runs.folder import RunFolder
from imitation.runs.settings import by_key, differing_keys, flattened, values_by_key

SETTING_DEFAULTS = ("env", "agent", "policy", "guidance")
DEFAULT_AGENT = "imitation.agents.SAC"
SAMPLING = [f"imitation.nets.{name}Policy" for name in ("Flow", "Diffusion", "Gmm")]


def with_inherited_keys(config: Config, overrides: Sequence[str]) -> Config:
    """Keys that the user has chosen stay as they are.

    A warm start would overwrite the policy. And agents have different default networks, which is
    no mismatch of the user's: a key of the policy that neither run chose takes the earlier value.
    """
    if config["init"] is None:
        return config
    guidance, policy, chosen = config["guidance"], config["policy"], _chosen(config, overrides)
    if "warm_start_updates" in guidance and "guidance.warm_start_updates" not in chosen:
        guidance = guidance | {"warm_start_updates": 0}
    if (earlier := RunFolder.of_policy(str(config["init"]))) and earlier.config.exists():
        theirs = earlier.read_config().get("policy", {})
        if _is_more_than_a_network(theirs) and "policy" not in chosen:
            policy = theirs | {k: value for k, value in policy.items() if f"policy.{k}" in chosen}
        chosen |= by_key(earlier.read_summary()["overrides"]).keys()
        if theirs.get("_target_") == policy["_target_"]:
            policy = policy | {
                k: value for k, value in theirs.items() if f"policy.{k}" not in chosen
            }
    return config | {"guidance": guidance, "policy": policy}


def with_suitable_agent(config: Config, overrides: Sequence[str]) -> Config:
    """A clone that samples practises by choice, unless the user has asked for anything of SAC's."""
    if config["policy"]["_target_"] not in SAMPLING or config["agent"]["_target_"] != DEFAULT_AGENT:
        return config
    earlier = RunFolder.of_policy(str(config["init"])) if config["init"] else None
    if earlier and earlier.read_summary().get("method", "").endswith("+residual"):
        return config
    agent = compose_config(["agent=choice"])["agent"]
    chosen = [key for key in _chosen(config, overrides) if key.partition(".")[0] == "agent"]
    names = {key.partition(".")[2] for key in chosen}
    if not names <= agent.keys():
        return config
    return config | {"agent": agent | {name: config["agent"][name] for name in names}}


def _is_more_than_a_network(policy: Config) -> bool:
    """Such a clone practises as it is, so the user need not describe it again."""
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
