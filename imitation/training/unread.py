"""Refuses keys that a user set and that the run would ignore, which would void an ablation."""

from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

import torch

from imitation.errors import ImitationError
from imitation.protocols import Need
from imitation.recipes.draft import is_open
from imitation.runs.folder import Row
from imitation.runs.settings import flattened, values_by_key
from imitation.training.algorithm import NestedAlgorithm

CHOOSING = ("agent", "reward_model", "guidance", "policy", "discriminator", "env", "experiment")
OVERRULING = ("steps", "init", "demos.path", "demos.columns", "reward_model.env_weight")
WHILE_LEARNING = ("gradient_penalty", "random_shift")
"""Keys of a discriminator that do nothing unless the reward model applies them."""
SWITCHED_OFF: list[tuple[str, object, str]] = [
    ("reward_model.frozen", True, "reward_model.train_every reward_model.window"),
    ("reward_model.absorbing", False, "reward_model.cap_absorbing reward_model.absorbing_depth"),
    ("reward_model.proximity_weight", 0, "reward_model.proximity_[!w]* *_width *_waiting"),
    ("discriminator.gradient_penalty", 0, "discriminator.penalty_center *.max_logit_gap"),
    ("discriminator.normalize_observations", False, "discriminator.std_floor"),
    ("policy.normalize_observations", False, "policy.std_floor policy.observation_clip"),
    ("policy.normalize_observations", False, "policy.magnify_gaps agent.observation_gain"),
    ("policy.recurrent_size", None, "policy.recurrent_steps"),
    ("guidance.warm_start_updates", 0, "guidance.learning_rate"),
    ("agent.learn_temperature", False, "agent.target_std agent.target_entropy agent.std_*"),
    ("agent.standardize_rewards", False, "agent.reward_memory"),
    ("reward_model.max_logit_gap", None, "reward_model.penalty_rate"),
    ("env.randomize", 0, "env.*_spread env.delay env.push_share"),
    ("env.tracks", True, "env.speeds"),
    ("expert", None, "vecnormalize"),
]
"""A key, a value of it, and the keys that then do nothing."""
OVERRULED = {
    "reward_model.epochs": "reward_model.updates",
    "agent.target_entropy": "agent.target_std",
}
CLONING = ("warm_start_updates", "cloning_weight")
# To switch off what is off already says what happens.
OFF = ("0", "0.0", "false", "null", "none", "auto")


class Idle(NamedTuple):
    patterns: str
    reason: str
    fix: str = "Leave it out"
    deciding: Sequence[str] = CHOOSING
    """The keys by which another job of a sweep may have a use for it."""


class UnreadKeys:
    def __init__(
        self,
        algorithm: NestedAlgorithm,
        overrides: Sequence[str],
        config: Row,
        chosen: Row,
        swept: Collection[str],
    ) -> None:
        self.algorithm, self.config, self.swept = algorithm, flattened(config), set(swept)
        self.chosen = chosen
        self.typed = values_by_key(each.lstrip("+") for each in overrides if "=" in each)
        self.given = {key: value for key, value in self.typed.items() if value.lower() not in OFF}
        self.remarks: list[str] = []
        self.pending = [key for key in WHILE_LEARNING if f"discriminator.{key}" in self.given]
        self.initial = self._weights() if self.pending else []

    def refuse_before_training(self) -> None:
        for idle in self._idle():
            self._refuse(idle)
        env = self.algorithm.task.environment
        pays_success = self.algorithm.reward_model.name.partition("+")[0] == "success"
        is_promised = self.config["goal"] or "env.success_at" in self.given
        if env and pays_success and not (is_promised or env.mentions_success()):
            raise ImitationError(
                f"The info of {env.id} had no success or is_success in random play, so "
                "reward_model=success would never pay. Use the default reward_model, or "
                "env.success_at=any if the env mentions success only when it happens."
            )

    def refuse_once_trained(self) -> None:
        """A network whose weights have moved without a key being read never will read it."""
        if self.pending and not all(map(torch.equal, self.initial, self._weights())):
            read = {key for each in self.algorithm.discriminators for key in each.keys_read}
            keys, self.pending = [key for key in self.pending if key not in read], []
            for key in keys:
                self._refuse(self._never_read(key))

    def _refuse(self, idle: Idle) -> None:
        """A sweep may give a key to all its jobs, for the sake of those that use it."""
        for key, value in self.given.items():
            if any(fnmatchcase(key, pattern) for pattern in idle.patterns.split()):
                cause = f"{key}={value} would change nothing, since {idle.reason}"
                if self.swept.isdisjoint({*idle.deciding} - {key}):
                    raise ImitationError(f"{cause}. {idle.fix}.")
                self.remarks.append(f"In this job of the sweep, {cause}.")

    def _idle(self) -> Iterator[Idle]:
        algorithm, agent, method = self.algorithm, self.algorithm.agent, self.algorithm.method
        if algorithm.offline:
            yield Idle("steps", f"{method} takes no env steps", "Set agent.updates")
        yield Idle("reward_model.terms.*.normalize_returns", "only the whole sum is normalised")
        if not self.config["goal"]:
            yield Idle("recipe.goal_* recipe.arrival_*", "goal is false", deciding=("goal", "env"))
        for key, chosen in self.chosen.items():
            if not is_open(key, chosen["asked"]):
                self.given |= {key: self.typed[key]} if key in self.typed else {}
                yield Idle(key, chosen["why"], deciding=(*CHOOSING, *OVERRULING))
        chooses = algorithm.task.held_out and hasattr(agent, "refit")
        if algorithm.offline and self.given.get("keep") == "best" and not chooses:
            yield Idle("keep", "no held-out episode chooses a policy")
        if algorithm.selection is None:
            yield Idle("selection.*", "the run neither chooses a policy nor stops by itself")
        if self.config["reward_model._target_"].endswith(".EnvReward"):
            yield Idle("reward_model.env_weight", "the reward is the env's already")
        if Need.EXPERT not in agent.needs:
            yield Idle("expert", f"{method} asks no expert", "Use agent=dagger")
        if self.config["expert"] != "person":
            yield Idle("person.*", "no person plays", "Add expert=person", ("expert",))
        else:
            labelling = "agent.expert_steps agent.rescue_error agent.action_noise"
            yield Idle(labelling, "a person chooses when to act", deciding=("expert",))
        if not algorithm.rewarded:
            group = "reward_model" * (self.given.get("reward_model") != "env")
            yield Idle(f"{group} reward_model.*", f"{method} reads no reward")
        if not (algorithm.discriminators and algorithm.rewarded):
            yield Idle("discriminator discriminator.*", f"{method} has no discriminator")
        for key, value in algorithm.imposed.items():
            if self.given.get(f"discriminator.{key}") != str(value):
                yield self._never_read(key)
        if not agent.demo_share:
            yield Idle("guidance.demo_share", f"agent={agent.name} does not learn from replay")
        if not any(self.config.get(f"guidance.{key}", 1) != 0 for key in CLONING):
            yield Idle("guidance.batch_size guidance.observation_noise", "guidance clones nothing")
        if (shown := algorithm.demonstrations) and shown.episodes[0].actions is not None:
            yield Idle("guidance.inverse_updates_per_step", "the demonstrations have actions")
        if not (shown and shown.avoided and algorithm.discriminators and algorithm.rewarded):
            deciding = (*CHOOSING, "demos.path", "demos.select")
            yield Idle("demos.avoid", "no discriminator is shown poor episodes", deciding=deciding)
        if not (shown and any(each.interventions is not None for each in shown.episodes)):
            reason = "the demonstrations have no flags of intervention"
            yield Idle("demos.reaction_steps", reason, deciding=("demos.path",))
        if not method.endswith("+residual"):
            yield Idle("agent.residual_scale", "it learns no residual", "Add agent.residual=true")
        if algorithm.task.spaces.discrete:
            yield Idle("agent.target_std agent.initial_log_std", "the actions are discrete")
            yield Idle("agent.rescue_error agent.action_noise", "the actions are discrete")
        if not algorithm.task.spaces.observations.images:
            yield Idle("policy.random_shift policy.convolutions", "the policy sees no image")
        for key, value, patterns in SWITCHED_OFF:
            if key in self.config and self.config[key] == value:
                yield Idle(patterns, f"{key} is {value}".lower(), deciding=(key, *CHOOSING))
        for key, patterns in OVERRULED.items():
            if self.config.get(key) is not None:
                yield Idle(patterns, f"{key} is set", deciding=(key, *CHOOSING))

    def _never_read(self, key: str) -> Idle:
        name = self.algorithm.reward_model.name
        return Idle(f"discriminator.{key}", f"reward_model={name} never reads discriminator.{key}")

    def _weights(self) -> list[torch.Tensor]:
        networks = self.algorithm.discriminators
        return [weight.detach().clone() for each in networks for weight in each.parameters()]
