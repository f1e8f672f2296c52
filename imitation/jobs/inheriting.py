"""What init=RUN changes in a config."""

from collections.abc import Collection
from contextlib import suppress

from imitation.config.inputs import Config
from imitation.errors import ImitationError
from imitation.runs.folder import RunFolder
from imitation.runs.settings import by_key


def with_inherited_keys(config: Config, chosen: Collection[str]) -> Config:
    """Keys that the user has `chosen` stay as they are.

    A warm start would overwrite the policy. And agents have different default networks, which is
    no mismatch of the user's: a key of the policy that neither run chose takes the earlier value.
    """
    if config["init"] is None:
        return config
    guidance, policy = config["guidance"], config["policy"]
    if "warm_start_updates" in guidance and "guidance.warm_start_updates" not in chosen:
        guidance = guidance | {"warm_start_updates": 0}
    with suppress(ImitationError, KeyError):  # It is a policy file, or building will say what.
        earlier = RunFolder(str(config["init"]))
        theirs, fixed = earlier.read_config()["policy"], by_key(earlier.read_summary()["overrides"])
        if theirs["_target_"] == policy["_target_"]:
            free = [key for key in theirs if f"policy.{key}" not in {*chosen, *fixed}]
            policy = policy | {key: theirs[key] for key in free}
    return config | {"guidance": guidance, "policy": policy}
