"""Tells the kinds of expert apart, and refuses one that does not fit the env."""

from pathlib import Path
from typing import Any

from imitation.config.inputs import names_a_function
from imitation.config.saved import saved_config
from imitation.data.spaces import Spaces
from imitation.envs import Environment
from imitation.errors import ImitationError, one_line
from imitation.experts.functions import FunctionExpert, imported
from imitation.experts.scripted import scripted_expert
from imitation.experts.stable_baselines import StableBaselinesExpert
from imitation.loading import load_policy
from imitation.nets.policy import Policy
from imitation.training.evaluation import Actor

KINDS = "a run's folder, module:function, a Stable-Baselines3 .zip, scripted, or person"


class PolicyExpert:
    """It plays whole episodes with its memory, or answers about single states if it has none."""

    def __init__(self, policy: Policy) -> None:
        self.policy, self.begin = policy, policy.begin

    def __call__(self, observations: list[Any]) -> Any:
        if self.policy.memory_size:
            raise ImitationError(
                "This expert has a memory, so it cannot be asked about single states. "
                "Record its episodes with imitate record, and train on those."
            )
        return self.policy.act_on_batch(observations)


def open_expert(expert: str, environment: Environment, vecnormalize: str | None = None) -> Actor:
    """`vecnormalize` is a zip's file of statistics, or "none". By default it is looked for."""
    path, spaces = Path(expert).expanduser(), environment.spaces
    if path.suffix == ".zip" and not path.is_dir():
        return StableBaselinesExpert(path, environment, vecnormalize)
    if vecnormalize is not None:
        raise ImitationError("vecnormalize= is for a Stable-Baselines3 .zip. Leave it out.")
    if expert == "scripted":
        return FunctionExpert(scripted_expert(environment.id), expert, spaces)
    if path.exists():
        if (path / "config.yaml").exists():
            saved_config(path)  # Imports the networks that are the user's own.
        policy = load_policy(path)
        refuse_other_spaces(expert, policy.spaces, spaces)
        return PolicyExpert(policy)
    if names_a_function(expert):
        return FunctionExpert(imported(expert), expert, spaces)
    raise ImitationError(f"There is no expert {one_line(expert)}. Give {KINDS}.")


def refuse_other_spaces(expert: str, theirs: Spaces, ours: Spaces) -> None:
    if (misfit := theirs.misfit(ours)) == "image_encoder":
        name = theirs.image_encoder or "null"
        raise ImitationError(f"The expert {one_line(expert)} needs env.image_encoder={name}.")
    if misfit:
        there, here = (
            one_line(f"observations of {each.observations} and actions {each.action_space}", 150)
            for each in (theirs, ours)
        )
        raise ImitationError(
            f"The expert {expert} has {there}, but the env has {here}. Choose the expert's env."
        )
