"""Builds what a run is made of from a complete config, and holds it."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from imitation.agents.base import Agent
from imitation.compiling import CompileMode, Compiler, has_marked_step, is_users
from imitation.data.arguments import Count, construct
from imitation.data.buffer import Buffer
from imitation.data.state import Stateful
from imitation.data.streams import Stream
from imitation.demos.episodes import Episode
from imitation.demos.selection import Demonstrations
from imitation.envs import Environment
from imitation.envs.playing import Outcome
from imitation.envs.pool import Pool
from imitation.envs.stepping import Envs
from imitation.errors import ImitationError, MissingDemosError
from imitation.nets import Discriminator, Policy
from imitation.protocols import Context, Kept, RewardContext
from imitation.rewards.base import RewardModel
from imitation.task.reaching import InferredSuccess, ReportedSuccess
from imitation.task.task import Task
from imitation.training.evaluation import Actor, RolloutWorker
from imitation.training.memory import refuse_beyond_memory
from imitation.training.meters import Averages, Stopwatch
from imitation.training.needs import refuse_misfits, refuse_unmet
from imitation.training.retargeting import Retargeting
from imitation.training.schedule import SelectionKeys
from imitation.training.selection import Selection
from imitation.training.signals import heed_signals
from imitation.training.validation import Validation


class Clock(NamedTuple):
    """How far a run has come, in what its budget and its schedule count."""

    unit: str
    now: int
    end: int


class Builder(Stateful):
    state: ClassVar[tuple[str, ...]] = (
        *("envs", "replay", "agent", "reward_model", "averages", "compiler"),
        *("played_steps", "updates", "has_success", "selection"),
    )

    def __init__(
        self,
        *,
        task: Task,
        make_agent: Callable[..., Agent],
        make_reward_model: Callable[..., RewardModel],
        make_discriminator: Callable[..., Discriminator],
        selection: SelectionKeys,
        steps: Count,
        keep: Literal["best", "last"],
        seed: Count,
        compile: CompileMode,
        bfloat16: bool,
        init: Policy | None,
        expert: Actor | None,
        folder: Path | None,
        pool: Pool,
    ) -> None:
        self.task, self.steps, self.keep, self.seed = task, steps, keep, seed
        self.device, self.pool, env = task.device, pool, task.environment
        self.compiler = Compiler(compile, bfloat16, has_helper=pool.cores > 1)
        self.stopwatch, self.averages = Stopwatch(), Averages()
        self.played_steps, self.updates, self.has_success = 0, 0, False
        self.time_used, self.is_out_of_time = 0.0, False
        """The share of the minutes for learning, and whether their end has cut the budget."""
        self.envs = Envs(env, Stream(seed, "envs"), pool) if env else None
        context = Context(
            spaces=task.spaces,
            num_envs=env.num_envs if env else 1,
            steps=steps,
            horizon=env.training_horizon if env else 0,
            device=self.device,
            stream=Stream(seed, "agent"),
            demos=task.dataset,
            compiler=self.compiler,
            initial_policy=init,
            environment=env,
            expert=expert,
            folder=folder,
            held_out=task.held_out,
            all_demos=task.whole_dataset,
            keep=keep,
            shown=task.shown,
            goal=task.goal,
        )
        self.agent = self._make_agent(make_agent, context)
        self.reward_model = self._make_reward_model(make_reward_model, make_discriminator, context)
        self.most_updates = self.agent.offline_updates
        self.selection = self._make_selection(selection)
        self.retargeting = self._make_retargeting(selection)
        sizes = {
            "agent.round_steps": self.agent.round_steps,
            "agent.replay_size": self.agent.replay_size,
            "reward_model.window": self.reward_model.replay_size,
        }
        refuse_beyond_memory(sizes, task.spaces)
        frames = task.spaces.observations.frames
        self.replay = Buffer(max(1, *sizes.values()), context.num_envs, self.device, frames)
        if not self.offline:
            _ = self.demos  # Unusable ones are refused now, and not in the first round.
        self.compiler.plan(self.agent.planned_updates, self.device)

    def _make_agent(self, make: Callable[..., Agent], context: Context) -> Agent:
        is_partial = context.demos is not None and bool(context.demos.columns)
        try:
            with context.stream.initializing():
                agent = make(replace(context, demos=None) if is_partial else context)
        except MissingDemosError:
            if not is_partial:
                raise
            raise ImitationError(
                "This agent learns from whole observations, and demos.columns names only some. "
                "Use agent=sac, whose reward can read those alone."
            ) from None
        refuse_misfits(agent, context)
        refuse_unmet("agent", agent, agent, context)
        return agent

    def _make_reward_model(
        self,
        make: Callable[..., RewardModel],
        discriminator: Callable[..., Discriminator],
        agents: Context,
    ) -> RewardModel:
        self.discriminators: list[Discriminator] = []
        self.imposed: dict[str, Any] = {}
        """The discriminator's keys that the reward model sets itself."""

        def make_discriminator(spaces: Any = agents.spaces, **runtime: Any) -> Discriminator:
            self.imposed |= runtime
            if "gamma" in inspect.signature(discriminator).parameters:
                runtime["gamma"] = self.agent.gamma
            network = construct("discriminator", discriminator, spaces=spaces, **runtime)
            self.discriminators.append(network.to(self.device))
            return network

        context = RewardContext(
            **vars(replace(agents, stream=Stream(self.seed, "reward"))),
            gamma=self.agent.gamma,
            policy=self.agent.policy,
            has_plain_policy=self.agent.final_policy.is_plain,
            make_discriminator=make_discriminator,
            play=self._play,
            heed_signals=heed_signals,
            demo_rows_in_batches=self.agent.demo_share > 0,
        )
        with context.stream.initializing():
            reward_model = make(context)
        refuse_unmet("reward_model", reward_model, self.agent, context)
        return reward_model

    def _make_selection(self, keys: SelectionKeys) -> Selection | None:
        if not self.steps or not (keys.stop or self.keep == "best"):
            return None
        if self.task.closeness is None:
            raise ImitationError(
                "keep=best chooses by the closeness of validation episodes to the demonstrations, "
                "and there are none. Give demos.path=FILE, or leave it out."
            )
        if not (keys.episodes and keys.episode_steps):
            raise ImitationError(
                "selection.episodes and selection.episode_steps must be above 0. To do without "
                "validation, give keep=last selection.stop=false."
            )
        worker = RolloutWorker(self.environment, self.seed, "choosing", pool=self.pool)
        validation = Validation(
            worker, self._success(keys) or self.task.closeness, keys.episode_steps
        )
        return Selection(self.agent.final_policy, validation, keys)

    def _success(self, keys: SelectionKeys) -> ReportedSuccess | None:
        if keys.by == "inferred_success" and not self.task.goal:
            raise ImitationError(
                "selection.by=inferred_success needs a goal, and none was inferred. Give states "
                "of success as success.examples=FILE, or leave it out."
            )
        if keys.by == "success":
            return ReportedSuccess(self.environment)
        goal = self.task.goal if keys.by == "inferred_success" else None
        return InferredSuccess(self.environment, goal, keys.depth) if goal else None

    def _make_retargeting(self, keys: SelectionKeys) -> Retargeting | None:
        guidance, shown, goal = self.agent.guidance, self.task.shown, self.task.goal
        if not guidance.retargeting_steps:
            return None
        if not (goal and shown and shown.can_retarget and guidance.retargeting_steps < self.steps):
            raise ImitationError(
                "guidance.retargeting_steps needs a goal, demonstrated actions that move a hand "
                "along its axes, and a greater budget of steps. Leave it out."
            )
        env = self.environment
        judge = ReportedSuccess(env) if keys.by == "success" else InferredSuccess(env, goal)
        stream = Stream(self.seed, "retargeting")
        return Retargeting(shown, goal, judge, guidance.retargeting_noise, stream)

    @property
    def environment(self) -> Environment:
        assert self.envs is not None
        return self.envs.environment

    @property
    def demonstrations(self) -> Demonstrations | None:
        return self.task.demonstrations

    @property
    def demos(self) -> Buffer | None:
        return None if self.task.dataset is None else self.task.dataset.buffer

    @property
    def method(self) -> str:
        return self.agent.method(self.reward_model.name)

    @property
    def offline(self) -> bool:
        return not self.agent.round_steps

    @property
    def rewarded(self) -> bool:
        return self.agent.reads_rewards and not self.offline

    @property
    def env_steps(self) -> int:
        return self.played_steps + self.replay.added

    @property
    def clock(self) -> Clock:
        if self.offline:
            return Clock("updates", self.updates, self.most_updates)
        return Clock("steps", self.env_steps, self.steps)

    @property
    def kept(self) -> Kept:
        if self.keep == "best" and self.selection and self.selection.step is not None:
            return Kept(self.selection.policy, self.selection.step)
        return self.agent.kept or Kept(self.agent.final_policy, self.clock.now)

    def load_state_dict(self, state: dict[str, Any]) -> None:
        # In format 1 of checkpoints, all updates without an env came before the first one.
        state = {"updates": self.agent.offline_updates} | state
        selection = state.pop("keeper", None) or state.pop("selection", None)  # Format 2's name.
        # Another budget may have brought validation, or taken it away.
        super().load_state_dict(
            state | ({"selection": selection} if selection and self.selection else {})
        )

    def note(self, outcome: Outcome) -> None:
        """An env may mention success only when it happens, so silence counts from then on."""
        self.has_success |= outcome.success is not None
        facts = {"episode_return": outcome.own_return, "episode_length": outcome.length}
        success = {"success_rate": bool(outcome.success)} if self.has_success else {}
        self.averages.add("train", facts | success | outcome.logged)

    def remarks(self) -> Iterator[str]:
        """What a user should know before the first step."""
        yield from self.task.remarks
        if self.task.goal:
            yield from self.task.shown.remarks if self.task.shown else ()
            yield f"It takes an episode for a success when {self.task.goal_in_words}."
        yield from self.compiler.remarks
        learner = getattr(self.agent, "learner", self.agent)
        if 0 < self.steps < (first := getattr(learner, "first_update", 0)):
            yield (
                f"steps={self.steps} ends before the policy's first update, near step {first}. "
                "Raise steps, or lower agent.start_steps."
            )
        for updater in (self.agent, self.reward_model) if self.compiler.enabled else ():
            if is_users(updater) and not has_marked_step(updater):
                yield f"{updater.name} runs eager, because no method of it has @imitation.compiled."

    def close(self) -> None:
        if self.envs is not None:
            self.envs.close()
        if self.selection:
            self.selection.validation.worker.close()
        self.compiler.close()
        self.pool.close()

    def _play(self, actor: Actor, episodes: int) -> list[Episode]:
        """Episodes for the reward model's own use, which the agent never sees."""
        assert self.envs is not None
        seed = self.envs.stream.seed()
        with closing(
            RolloutWorker(self.environment, seed, "pretraining", pool=self.pool)
        ) as worker:
            played: list[Episode] = list(worker.play(actor, episodes))
        self.played_steps += sum(map(len, played))
        return played
