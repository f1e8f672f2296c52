"""Builds what a run is made of, and refuses parts that do not fit together."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from imitation.compiling import CompileMode, Compiler, has_marked_step, is_users
from imitation.data.arguments import Count, Size, construct
from imitation.data.buffer import Buffer
from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.demos.episodes import Episode
from imitation.demos.keys import DemoKeys
from imitation.demos.pace import Pace, practice_limit
from imitation.demos.selection import Demonstrations
from imitation.envs import Environment, NoEnvironment
from imitation.envs.stepping import Envs
from imitation.errors import ImitationError
from imitation.nets import Discriminator, MlpDiscriminator, MlpPolicy, Policy
from imitation.protocols import AgentUpdater, Context, RewardContext, RewardUpdater
from imitation.training.devices import resolve_device
from imitation.training.evaluation import Actor, Player
from imitation.training.keeper import Keeper
from imitation.training.memory import refuse_beyond_memory
from imitation.training.meters import Averages, Stopwatch
from imitation.training.needs import refuse_unmet
from imitation.training.plan import Keep, Plan
from imitation.training.signals import heed_signals
from imitation.training.task import Earlier, Task


class Parts:
    """Each factory is a class or a `functools.partial` of one."""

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
        began_with: Spaces | None = None,
    ) -> None:
        self.seed, self.device, self.compiler = seed, resolve_device(device), Compiler(compile)
        self.stopwatch, self.averages, self.played_steps = Stopwatch(), Averages(), 0
        earlier = None if init is None else Earlier.read(init)
        self.task = task = Task(env, demos or DemoKeys(), self.device, earlier, began_with)
        if earlier and not (task.environment or began_with):
            earlier = task.make_room_in(earlier)
        env, self.follows_demos = task.environment or env, _follows_demos(agent, reward_model)
        imitates = task.closeness is not None and _imitates(agent, reward_model)
        paths = task.lessons.paths if imitates and task.lessons else None
        if paths and isinstance(env, Environment) and env.training_time_limit == "auto":
            env = replace(env, training_time_limit=task.arrival_limit or practice_limit(paths))
        self.envs = Envs(env, Stream(seed, "envs")) if isinstance(env, Environment) else None

        context = Context(
            spaces=task.spaces,
            num_envs=env.num_envs,
            steps=Plan.budget(task, steps, imitates),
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
            held_out=task.held_out,
            all_demos=task.all_lessons,
            keep=keep,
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
        window = self.agent.final_policy.window
        if (
            task.lessons
            and task.lessons.stride > 1
            and max(window.history, window.chunk, window.steps) > 1
            and getattr(self.agent, "guided", False)
        ):
            raise ImitationError(
                f"demos.stride={task.lessons.stride} leaves no two steps in a row, from which a "
                "policy with a history, chunks or a memory learns. Use demos.stride=1."
            )
        refuse_unmet("agent", self.agent, self.agent, context)
        self.reward_model = self._make_reward_model(reward_model, discriminator, context)

        takes_steps = not (self.offline or self.reward_model.gives_policy)
        self.plan = Plan.make(task, steps, keep, imitates, seed) if takes_steps else Plan(0)
        self.steps, trials = self.plan.steps, self.plan.trials
        first = self.agent.final_policy
        self.keeper = Keeper(first, trials, bool(earlier), task.has_goal) if trials else None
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

    def remarks(self) -> Iterator[str]:
        """What a user should know before the first step."""
        yield from self.task.remarks
        yield from self.plan.remarks
        yield from self.compiler.remarks
        for updater in (self.agent, self.reward_model) if self.compiler.enabled else ():
            if is_users(updater) and not has_marked_step(updater):
                yield f"{updater.name} runs eager, because no method of it has @imitation.compiled."

    def close(self) -> None:
        if self.envs is not None:
            self.envs.close()
        if self.plan.trials:
            self.plan.trials.close()

    def _play(self, actor: Actor, episodes: int) -> list[Episode]:
        """Episodes for the reward model's own use, which the agent never sees."""
        assert self.envs is not None
        with closing(Player(self.environment, self.envs.stream.seed(), "pretraining")) as player:
            played: list[Episode] = list(player.play(actor, episodes))
        self.played_steps += sum(map(len, played))
        return played


def _imitates(agent: Callable[..., Any], reward_model: Callable[..., Any]) -> bool:
    teacher = reward_model if _declared(agent, "reads_rewards", True) else agent
    return _declared(teacher, "imitates", False)


def _follows_demos(agent: Callable[..., Any], reward_model: Callable[..., Any]) -> bool:
    return _declared(agent, "round_steps", True) == 0 or _imitates(agent, reward_model)


def _declared(factory: Callable[..., Any], flag: str, default: bool) -> bool:
    """Asked of its class, since whether and how it is built depends on the answer."""
    return getattr(getattr(factory, "func", factory), flag, default)
