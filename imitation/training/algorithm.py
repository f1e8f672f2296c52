"""The nested algorithm: a reward updater and an agent updater that take turns."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from imitation.compiling import CompileMode, Compiler, has_marked_step, is_users
from imitation.data.arguments import Count, Size, construct
from imitation.data.buffer import Buffer
from imitation.data.experience import Experience
from imitation.data.state import Stateful
from imitation.data.streams import Stream
from imitation.data.transitions import NOTE, Transitions
from imitation.demos.episodes import Episode
from imitation.demos.keys import DemoKeys
from imitation.demos.pace import Pace, practice_limit
from imitation.demos.selection import Demonstrations
from imitation.envs import Environment, NoEnvironment
from imitation.envs.playing import Outcome
from imitation.envs.stepping import Envs
from imitation.errors import ImitationError, one_line
from imitation.nets import Discriminator, MlpDiscriminator, MlpPolicy, Policy
from imitation.protocols import AgentUpdater, Context, RewardContext, RewardUpdater
from imitation.training.evaluation import Actor, Player
from imitation.training.keeper import Keeper
from imitation.training.memory import refuse_beyond_memory
from imitation.training.meters import Averages, Stopwatch
from imitation.training.needs import refuse_unmet
from imitation.training.plan import Keep, Plan
from imitation.training.signals import heed_signals
from imitation.training.task import Earlier, Task

MOST_UPDATES_A_ROUND = 50


class Clock(NamedTuple):
    """How far a run has come, in what its budget and its schedule count."""

    unit: str
    now: int
    end: int


class NestedAlgorithm(Stateful):
    """Each factory is a class or a `functools.partial` of one."""

    state = (
        *("envs", "replay", "agent", "reward_model", "averages", "compiler"),
        *("played_steps", "updates", "has_success", "keeper"),
    )

    def __init__(
        self,
        *,
        env: Environment | NoEnvironment,
        agent: Callable[..., AgentUpdater],
        reward_model: Callable[..., RewardUpdater],
        steps: Size | None = None,
        keep: Keep | None = None,
        demos: DemoKeys | None = None,
        guidance: Callable[..., Any] | None = None,
        policy: Callable[..., Policy] = MlpPolicy,
        discriminator: Callable[..., Discriminator] = MlpDiscriminator,
        seed: Count = 0,
        device: str = "cpu",
        compile: CompileMode = "auto",
        init: Path | None = None,
        expert: Actor | None = None,
        folder: Path | None = None,
    ) -> None:
        self.stopwatch, self.averages, self.compiler = Stopwatch(), Averages(), Compiler(compile)
        self.seed, self.device = seed, resolve_device(device)
        self.played_steps, self.updates, self.has_success = 0, 0, False
        earlier = None if init is None else Earlier.read(init)
        self.task = task = Task(env, demos or DemoKeys(), self.device, earlier)
        imitates = task.closeness is not None and _imitates(agent, reward_model)
        paths = task.lessons.paths if imitates and task.lessons else None
        if paths and isinstance(env, Environment) and env.training_time_limit == "auto":
            env = replace(env, training_time_limit=task.arrival_limit or practice_limit(paths))
        self.envs = Envs(env, Stream(seed, "envs")) if isinstance(env, Environment) else None

        context = Context(
            spaces=task.spaces,
            num_envs=env.num_envs,
            steps=Plan.budget(steps, imitates),
            horizon=env.training_horizon,
            device=self.device,
            stream=Stream(seed, "agent"),
            demos=task.lessons,
            compiler=self.compiler,
            pace=Pace.of(paths) if paths else None,
            initial_policy=earlier.policy if earlier else None,
            environment=task.environment,
            expert=expert,
            folder=folder,
            reward_reads_policy=_declared(reward_model, "reads_policy", False),
        )
        guide = {"guidance": construct("guidance", guidance)} if guidance else {}
        with context.stream.initializing():
            self.agent = construct("agent", agent, context=context, make_policy=policy, **guide)
        if self.envs is None and not self.offline:
            raise ImitationError(
                f"agent={self.agent.name} learns by stepping an env, and env=none has none. "
                "Choose an env, or leave out agent= to clone the demonstrations."
            )
        refuse_unmet("agent", self.agent, self.agent, context)
        self.reward_model = self._make_reward_model(reward_model, discriminator, context)

        takes_steps = not (self.offline or self.reward_model.gives_policy)
        self.plan = Plan.make(task, steps, keep, imitates, seed) if takes_steps else Plan(0)
        self.steps, trials = self.plan.steps, self.plan.trials
        self.keeper = Keeper(self.agent.final_policy, trials, bool(earlier)) if trials else None
        sizes = {
            "agent.round_steps": self.agent.round_steps,
            "agent.replay_size": self.agent.replay_size,
            "reward_model.window": self.reward_model.replay_size,
        }
        refuse_beyond_memory(sizes, task.spaces)
        frames = task.spaces.observations.frames
        self.replay = Buffer(max(1, *sizes.values()), env.num_envs, self.device, frames)
        if not self.offline:
            _ = self.demos  # Unusable ones are refused now, and not in the first round.
        self.compiler.plan(self.agent.planned_updates, self.device)

    def _make_reward_model(
        self,
        factory: Callable[..., RewardUpdater],
        discriminator: Callable[..., Discriminator],
        agents: Context,
    ) -> RewardUpdater:
        self.discriminators: list[Discriminator] = []
        self.imposed: dict[str, Any] = {}
        """The discriminator's keys that the reward model sets itself."""

        def make_discriminator(**runtime: Any) -> Discriminator:
            self.imposed |= runtime
            if "gamma" in inspect.signature(discriminator).parameters:
                runtime["gamma"] = self.agent.gamma
            network = construct("discriminator", discriminator, spaces=agents.spaces, **runtime)
            self.discriminators.append(network.to(self.device))
            return network

        if agents.reward_reads_policy and not self.agent.final_policy.is_plain:
            raise ImitationError(
                "This reward_model reads the policy's distribution, which a policy with a memory, "
                "with sampling or with a residual lacks. Use the default reward_model."
            )
        context = RewardContext(
            **vars(replace(agents, stream=Stream(self.seed, "reward"))),
            gamma=self.agent.gamma,
            policy=self.agent.policy,
            make_discriminator=make_discriminator,
            play=self._play,
            heed_signals=heed_signals,
            demo_rows_in_batches=self.agent.demo_share > 0,
        )
        with context.stream.initializing():
            reward_model = construct("reward_model", factory, context=context)
        refuse_unmet("reward_model", reward_model, self.agent, context)
        return reward_model

    @property
    def environment(self) -> Environment:
        assert self.envs is not None
        return self.envs.environment

    @property
    def demonstrations(self) -> Demonstrations | None:
        return self.task.demonstrations

    @property
    def demos(self) -> Buffer | None:
        return None if self.task.lessons is None else self.task.lessons.buffer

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
            return Clock("updates", self.updates, self.agent.offline_updates)
        return Clock("steps", self.env_steps, self.steps)

    @property
    def finished(self) -> bool:
        return self.clock.now >= self.clock.end or self.is_content

    @property
    def is_content(self) -> bool:
        """Whether it stops by itself, because nothing more is gained."""
        return self.plan.stops and self.keeper is not None and self.keeper.is_content

    @property
    def kept(self) -> tuple[Policy, int]:
        """The policy that the run would end with, and the time at which it was the agent's."""
        if self.plan.keeps_best and self.keeper and self.keeper.step is not None:
            return self.keeper.policy, self.keeper.step
        return self.agent.final_policy, self.clock.now

    def remarks(self) -> Iterator[str]:
        """What a user should know before the first step."""
        yield from self.task.remarks
        yield from self.plan.remarks
        yield from self.compiler.remarks
        for updater in (self.agent, self.reward_model) if self.compiler.enabled else ():
            if is_users(updater) and not has_marked_step(updater):
                yield f"{updater.name} runs eager, because no method of it has @imitation.compiled."

    def load_state_dict(self, state: dict[str, Any]) -> None:
        # In format 1 of checkpoints, all updates without an env came before the first one.
        state = {"updates": self.agent.offline_updates} | state
        # Another budget may have brought trials, or taken them away.
        if not (self.keeper and state.get("keeper")):
            state.pop("keeper", None)
        super().load_state_dict(state)

    def close(self) -> None:
        if self.envs is not None:
            self.envs.close()
        if self.plan.trials:
            self.plan.trials.close()

    def pretrain(self) -> None:
        with self.stopwatch.phase("pretrain"):
            if self.rewarded:
                self.averages.add("reward", self.reward_model.pretrain())
            self.averages.add("agent", warm_start := self.agent.pretrain())
        if self.keeper and warm_start:
            self.keeper.next_trial = 0  # The clone is a candidate, so no run ends below it.

    def round(self) -> None:
        self.compiler.begin_round()
        if self.offline:
            self._round_of_updates()
        elif self.keeper and (trial := self._due_trial(self.keeper)):
            with self.stopwatch.phase("choosing"):
                self.played_steps += trial()
        else:
            self._round_of_steps()

    def _left_to_train(self) -> int:
        """The budget's end is kept for the last policy's trial."""
        trials = self.plan.trials
        reserved = trials.most_steps + self.environment.num_envs - 1 if trials else 0
        return self.steps - self.env_steps - reserved

    def _due_trial(self, keeper: Keeper) -> Callable[[], int] | None:
        """It returns the env steps that it took."""
        policy, now, left = self.agent.final_policy, self.env_steps, self._left_to_train()
        if left <= 0:
            return partial(keeper.conclude, policy, now, self.steps - now)
        if keeper.step is not None and left <= keeper.trials.most_steps:
            return None
        if self.plan.stops and keeper.wants_confirmation:
            return keeper.confirm
        return partial(keeper.challenge, policy, now) if now >= keeper.next_trial else None

    def _round_of_updates(self) -> None:
        end = self.agent.offline_updates
        count = min(max(1, end // 50), MOST_UPDATES_A_ROUND, end - self.updates)
        with self.stopwatch.phase("agent"):
            for _ in range(count):
                self.averages.add("agent", self.agent.update_offline(self.updates / end))
                self.updates += 1

    def _round_of_steps(self) -> None:
        left = self._left_to_train()
        progress = self.replay.added / (self.replay.added + left)
        rollout = self._collect(min(self.agent.round_steps, left))
        with self.stopwatch.phase("reward"):
            notes = self.reward_model.annotate(rollout) if self.rewarded else {}
            notes |= {name: note for name, note in rollout.notes.items() if "agent/" in name}
            self.replay.add(rollout := replace(rollout, notes=notes))
            if self.rewarded:
                self.averages.add("reward", self.reward_model.take_turn(self.replay, rollout))
        with self.stopwatch.phase("agent"):
            experience = Experience(
                replay=self.replay,
                demonstrations=self.demos,
                reward_model=self.reward_model,
                gamma=self.agent.gamma,
                new_steps=rollout.terminated.numel(),
                progress=progress,
                window=self.agent.replay_size,
            )
            self.averages.add("agent", self.agent.update(experience))

    def _play(self, actor: Actor, episodes: int) -> list[Episode]:
        """Episodes for the reward model's own use, which the agent never sees."""
        assert self.envs is not None
        with closing(Player(self.environment, self.envs.stream.seed(), "pretraining")) as player:
            played: list[Episode] = list(player.play(actor, episodes))
        self.played_steps += sum(map(len, played))
        return played

    def _collect(self, env_steps: int) -> Transitions:
        """At least `env_steps` transitions, as many from each env, shaped (time, envs)."""
        assert self.envs is not None
        steps = []
        for done in range(0, env_steps, self.envs.count):
            with self.stopwatch.phase("acting"):
                observations = torch.from_numpy(self.envs.observations).to(self.device)
                actions = self.agent.act(observations, self.replay.added + done).cpu().numpy()
            with self.stopwatch.phase("simulator"):
                step = self.envs.step(actions)
            with self.stopwatch.phase("acting"):
                after = step["next_observations"], step["terminated"] | step["truncated"]
                notes = self.agent.observe(*(torch.from_numpy(x).to(self.device) for x in after))
                steps.append(step | {NOTE + name: x.cpu().numpy() for name, x in notes.items()})
        for outcome in self.envs.finished_episodes():
            self._note(outcome)
        columns = {name: np.stack([step[name] for step in steps]) for name in steps[0]}
        return Transitions.from_columns(columns, self.device)

    def _note(self, outcome: Outcome) -> None:
        """An env may mention success only when it happens, so silence counts from then on."""
        self.has_success |= outcome.success is not None
        facts = {"episode_return": outcome.own_return, "episode_length": outcome.length}
        success = {"success_rate": bool(outcome.success)} if self.has_success else {}
        self.averages.add("train", facts | success | outcome.logged)


def _imitates(agent: Callable[..., Any], reward_model: Callable[..., Any]) -> bool:
    teacher = reward_model if _declared(agent, "reads_rewards", True) else agent
    return _declared(teacher, "imitates", False)


def _declared(factory: Callable[..., Any], flag: str, default: bool) -> bool:
    """Asked of its class, since whether and how it is built depends on the answer."""
    return getattr(getattr(factory, "func", factory), flag, default)


def resolve_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
        # Statistics need float64, which MPS lacks.
        torch.zeros(1, dtype=torch.float64, device=device).item()
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:
        raise ImitationError(
            f"device={name} is not available here ({one_line(error, 120)}). "
            "Use device=cpu, or device=auto."
        ) from error
    return device
