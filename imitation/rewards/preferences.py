"""A reward from comparisons of segments (Christiano et al. 2017), asked for as in PEBBLE."""

import logging
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from imitation.compiling import compiled
from imitation.data.arguments import (
    Count,
    Port,
    Positive,
    ProperShare,
    Rows,
    Share,
    Size,
    Weight,
    Width,
)
from imitation.data.buffer import Buffer
from imitation.data.spaces import Spaces
from imitation.data.transitions import NOTE, Transitions
from imitation.errors import ImitationError
from imitation.nets.discriminators import Discriminator
from imitation.nets.layers import learning
from imitation.nets.optimizer import Adam
from imitation.protocols import Metrics
from imitation.rewards.asking.answers import COLUMNS, Answers, Choice, Pair
from imitation.rewards.asking.teachers import Person, episode_starts, simulated_choices
from imitation.rewards.base import RewardModel
from imitation.rewards.function import RewardFunction
from imitation.rewards.ranking import ranking_losses

log = logging.getLogger(__name__)

ASKING_SHARE = 2 / 3  # Of the run. In the rest, the agent catches up with the last answers.
SPARE_STARTS = 4  # For each segment that is wanted, since some run into a time limit.


def preference_loss(left: Tensor, right: Tensor, labels: Tensor, error_rate: float) -> Tensor:
    """The cross-entropy under a teacher who answers at random with probability `error_rate`."""
    surprises = torch.stack([ranking_losses(right, left), ranking_losses(left, right)])
    if error_rate:
        surprises = -((1 - error_rate) * (-surprises).exp() + error_rate / 2).log()
    return (labels * surprises[0] + (1 - labels) * surprises[1]).mean()


class PreferenceReward(RewardFunction):
    """The mean of its members. Each also learns what the steps after a termination earn."""

    kind = "preference_reward"

    def __init__(self, spaces: Spaces, members: Sequence[Discriminator]) -> None:
        super().__init__(spaces)
        self.members, self.networks = list(members), nn.ModuleList(members)
        self.after_ending = nn.Parameter(torch.zeros(len(members)))

    def forward(self, transitions: Transitions) -> Tensor:
        return torch.stack([each.score(transitions) for each in self.members]).tanh().mean(dim=0)

    def absorbing_rewards(self, endings: Transitions) -> Tensor:
        return self.after_ending.tanh().mean().expand_as(endings.env_rewards)

    def returns(self, member: int, segments: Transitions) -> Tensor:
        scores = self.members[member].score(segments)
        return (
            torch.where(segments.notes["inside"], scores, self.after_ending[member]).tanh().sum(-1)
        )


@dataclass(kw_only=True, eq=False)
class Preferences(RewardModel):
    name = "preferences"
    imitates = reads_demos = False
    schedule = "both"
    state = ("optimizer", "record", "reused", "episode_steps")

    teacher: Literal["simulated", "person"] = "simulated"
    questions: Count = 400
    questions_at_once: Width = 40
    ask_every: Size | None = None
    segment_steps: Width = 25
    candidates: Annotated[int, Field(ge=1, le=100)] = 10
    window: Size = 100_000
    answers: Path | None = None
    port: Port = 0
    teacher_temperature: Weight = 0.0
    mistake_rate: Share = 0.0
    error_rate: ProperShare = 0.1
    num_members: Width = 3
    updates: Size = 100
    batch_size: Rows = 32
    learning_rate: Positive = 2e-3

    def setup(self) -> PreferenceReward:
        context = self.context
        self._refuse_useless_keys()
        members = [context.make_discriminator() for _ in range(self.num_members)]
        self.ensemble = PreferenceReward(context.spaces, members).to(context.device)
        self.optimizer = Adam("preference", self.ensemble.parameters(), self.learning_rate)
        self.record, self.reused = Answers(context.folder, context.spaces, self.segment_steps), 0
        self.person = Person(context, self.port)
        self.episode_steps = np.zeros(context.num_envs, np.int64)
        return self.ensemble

    def _refuse_useless_keys(self) -> None:
        if not self.questions and self.answers is None:
            raise ImitationError(
                "With reward_model.questions=0 there is nothing to learn from. "
                "Raise it, or give reward_model.answers=RUN."
            )
        if self.teacher == "person" and (self.teacher_temperature or self.mistake_rate):
            raise ImitationError(
                "reward_model.teacher_temperature and mistake_rate are the simulated teacher's. "
                "Leave them out."
            )
        longest = min(self.context.horizon, self.window // self.context.num_envs)
        if self.segment_steps > longest:
            raise ImitationError(
                f"No episode or window has room for reward_model.segment_steps="
                f"{self.segment_steps}. Choose at most {longest}, or raise reward_model.window."
            )

    @property
    def replay_size(self) -> int:
        """A clip needs its episode from the start."""
        return self.window + self.context.horizon * self.context.num_envs

    @property
    def unasked(self) -> int:
        return self.reused + self.questions - len(self.record)

    @property
    def interval(self) -> int:
        """Env steps between two sittings."""
        sittings = max(1, math.ceil(self.questions / self.questions_at_once))
        return self.ask_every or math.ceil(ASKING_SHARE * self.context.steps / sittings)

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        steps = []
        for ended in rollout.ended.cpu().numpy():
            steps.append(self.episode_steps)
            self.episode_steps = np.where(ended, 0, self.episode_steps + 1)
        return rollout.notes | {"episode_step": torch.from_numpy(np.array(steps))}

    def is_due(self, before: int, after: int) -> bool:
        return self.unasked > 0 and after // self.interval > before // self.interval

    def fit(self) -> Metrics:
        most = self.context.steps // self.interval * self.questions_at_once
        if most < self.questions:
            log.warning(
                "The run ends after %d of its %d questions. Raise steps, or lower "
                "reward_model.ask_every.",
                *(most, self.questions),
            )
        if self.answers is None:
            return {}
        self.record.take_over(self.answers)
        self.reused = len(self.record)
        return self.fit_answers(self.updates * math.ceil(self.reused / self.questions_at_once))

    def learn(self, replay: Buffer) -> Metrics:
        """One sitting."""
        positions, inside = self.choose_pairs(replay, min(self.questions_at_once, self.unasked))
        known = self.record.recall(len(positions))
        for index, choice in enumerate(self.ask(replay, positions, inside, known), known):
            self.record.add(pairs_at(replay, positions[index], inside[index]), choice)
        return self.fit_answers(self.updates)

    def ask(
        self, replay: Buffer, positions: np.ndarray, inside: np.ndarray, known: int
    ) -> Iterable[Choice]:
        """About all but the first `known` pairs, which were answered before the run was stopped."""
        if self.teacher == "person":
            first = self.questions - self.unasked + 1
            return self.person.choices(replay, positions[known:], first, self.questions)
        returns = (replay[positions].env_rewards.cpu().numpy() * inside).sum(axis=-1)
        noise = self.teacher_temperature, self.mistake_rate
        return simulated_choices(returns, *noise, self.stream)[known:]

    def choose_pairs(self, replay: Buffer, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Of the candidates, those that the members disagree on most."""
        positions, inside = self.draw_pairs(replay, count * self.candidates)
        doubts = [
            self.doubt(pairs_at(replay, positions[part], inside[part]))
            for part in np.array_split(np.arange(len(positions)), self.candidates)
            if len(part)
        ]
        chosen = np.argsort(-np.concatenate([[], *doubts]), kind="stable")[:count]
        return positions[chosen], inside[chosen]

    def draw_pairs(self, replay: Buffer, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Positions shaped (pairs, 2, steps), and which of them come before a termination."""
        starts = self.stream.shuffled(replay.newest(self.window))[: SPARE_STARTS * 2 * most]
        ahead, lengths = replay.following(starts, self.segment_steps)
        terminates = replay.columns["terminated"][ahead[-1] % replay.capacity]
        can_be_filmed = episode_starts(replay, starts) >= replay.added - len(replay)
        usable = np.flatnonzero(((lengths == self.segment_steps) | terminates) & can_be_filmed)
        pairs = usable[: 2 * min(most, len(usable) // 2)].reshape(-1, 2)
        return ahead.T[pairs], np.arange(self.segment_steps) < lengths[pairs, None]

    @torch.no_grad()
    def doubt(self, pairs: Pair) -> np.ndarray:
        """How much the members disagree on the probability that the left segment wins."""
        segments = self.as_segments(pairs)
        returns = torch.stack([self.ensemble.returns(k, segments) for k in range(self.num_members)])
        return (returns[..., 0] - returns[..., 1]).sigmoid().cpu().numpy().std(axis=0)

    def fit_answers(self, updates: int) -> Metrics:
        pairs, labels = self.record.labelled()
        metrics: Metrics = {"answers": len(self.record)}
        if not len(labels):
            return metrics
        members = self.ensemble.members
        for normalizer in (member.features.normalizer for member in members):
            if not normalizer.moments.count:  # Once, so that later fits build on earlier ones.
                normalizer.update(self.as_segments(pairs).observations.flatten(end_dim=-2))
        for _ in range(updates):
            draws = [self.stream.integers(0, len(labels), self.batch_size) for _ in members]
            batches = [
                member.augmented(self.as_segments(pairs, rows), self.stream)
                for member, rows in zip(members, draws, strict=True)
            ]
            wanted = torch.from_numpy(labels[np.array(draws)]).to(self.context.device)
            metrics |= self.learn_from(batches, wanted)
        return metrics

    @compiled
    def learn_from(self, batches: list[Transitions], labels: Tensor) -> Metrics:
        """Each member has a batch of its own."""
        with learning(self.ensemble):
            returns = torch.stack([self.ensemble.returns(*each) for each in enumerate(batches)])
            loss = preference_loss(returns[..., 0], returns[..., 1], labels, self.error_rate)
        return {"loss": self.optimizer.minimize(loss)}

    def as_segments(self, pairs: Pair, rows: np.ndarray | slice = slice(None)) -> Transitions:
        """Without the env's rewards, which only the simulated teacher may see."""
        columns = {name: pairs[name][rows] for name in COLUMNS}
        never = np.zeros_like(inside := columns.pop("inside"))
        columns |= {"env_rewards": never.astype(np.float32), "truncated": never, "is_demo": never}
        return Transitions.from_columns(columns | {NOTE + "inside": inside}, self.context.device)


def pairs_at(replay: Buffer, positions: np.ndarray, inside: np.ndarray) -> Pair:
    return replay[positions].columns() | {"inside": inside}
