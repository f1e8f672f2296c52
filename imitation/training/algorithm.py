"""The nested algorithm: a reward updater and an agent updater that take turns."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from imitation.compiling import CompileMode, Compiler, marked_steps
from imitation.data.arguments import Count, Size, construct
from imitation.data.buffer import Buffer
from imitation.data.experience import Experience
from imitation.data.state import Stateful
from imitation.data.streams import Stream
from imitation.data.transitions import Transitions
from imitation.demos.buffer import DemoBuffer
from imitation.demos.episodes import Episode
from imitation.demos.keys import Demos
from imitation.demos.selection import open_demos
from imitation.envs.making import Environment
from imitation.envs.playing import Outcome
from imitation.envs.stepping import Envs
from imitation.errors import ImitationError, one_line
from imitation.nets import Discriminator, MlpDiscriminator, MlpPolicy, Policy
from imitation.protocols import AgentUpdater, Context, RewardContext, RewardUpdater
from imitation.training.evaluation import Actor, Player
from imitation.training.memory import refuse_beyond_memory
from imitation.training.meters import Averages, Stopwatch
from imitation.training.needs import refuse_unmet


class NestedAlgorithm(Stateful):
    """Each factory is a class or a `functools.partial` of one."""

    state = (
        "envs",
        "replay",
        "agent",
        "reward_model",
        "averages",
        "played_steps",
        "compiler",
        "has_success",
    )

    def __init__(
        self,
        *,
        env: Environment,
        agent: Callable[..., AgentUpdater],
        reward_model: Callable[..., RewardUpdater],
        steps: Size,
        demos: Demos | None = None,
        guidance: Callable[..., Any] | None = None,
        policy: Callable[..., Policy] = MlpPolicy,
        discriminator: Callable[..., Discriminator] = MlpDiscriminator,
        seed: Count = 0,
        device: str = "cpu",
        compile: CompileMode = "auto",
    ) -> None:
        self.stopwatch, self.averages = Stopwatch(), Averages()
        self.environment, self.seed = env, seed
        self.played_steps, self.compiler = 0, Compiler(compile)
        self.has_success = False
        self.device = resolve_device(device)
        self.envs = Envs(env, Stream(seed, "envs"))
        spaces = env.spaces
        self.demonstrations, self.demos = open_demos(demos or Demos(), env), None
        if shown := self.demonstrations:
            shown.refuse_errors()
            self.demos = DemoBuffer(shown.episodes, shown.keys.stride, spaces, self.device)

        context = Context(
            spaces,
            env.num_envs,
            steps,
            env.training_horizon,
            self.device,
            Stream(seed, "agent"),
            self.demos,
            self.compiler,
        )
        guide = {"guidance": construct("guidance", guidance)} if guidance else {}
        with context.stream.initializing():
            self.agent = construct("agent", agent, context=context, make_policy=policy, **guide)
        refuse_unmet("agent", self.agent, self.agent, context)

        def make_discriminator(**runtime: Any) -> Discriminator:
            self.has_discriminator = True
            if "gamma" in inspect.signature(discriminator).parameters:
                runtime["gamma"] = self.agent.gamma
            network = construct("discriminator", discriminator, spaces=spaces, **runtime)
            return network.to(self.device)

        self.has_discriminator = False
        context = RewardContext(
            **vars(replace(context, stream=Stream(seed, "reward"))),
            gamma=self.agent.gamma,
            policy=self.agent.policy,
            make_discriminator=make_discriminator,
            play=self._play,
            demo_rows_in_batches=self.agent.demo_share > 0,
        )
        with context.stream.initializing():
            self.reward_model = construct("reward_model", reward_model, context=context)
        refuse_unmet("reward_model", self.reward_model, self.agent, context)

        self.steps = steps if self.agent.round_steps else 0
        sizes = {
            "agent.round_steps": self.agent.round_steps,
            "agent.replay_size": self.agent.replay_size,
            "reward_model.window": self.reward_model.replay_size,
        }
        refuse_beyond_memory(sizes, spaces)
        self.replay = Buffer(
            max(1, *sizes.values()), env.num_envs, self.device, spaces.observations.frames
        )
        self.compiler.plan(self.agent.planned_updates, self.device)

    def remarks(self) -> Iterator[str]:
        """What a user should know before the first step."""
        yield from self.compiler.remarks
        for updater in (self.agent, self.reward_model) if self.compiler.enabled else ():
            is_users = not type(updater).__module__.startswith("imitation.")
            if is_users and not marked_steps(updater) - {"explore"}:
                yield f"{updater.name} runs eager, because no method of it has @imitation.compiled."

    @property
    def method(self) -> str:
        return self.agent.method(self.reward_model.name)

    @property
    def env_steps(self) -> int:
        return self.played_steps + self.replay.added

    @property
    def finished(self) -> bool:
        return self.env_steps >= self.steps

    def pretrain(self) -> None:
        with self.stopwatch.phase("pretrain"):
            self.averages.add("reward", self.reward_model.pretrain())
            self.averages.add("agent", self.agent.pretrain())

    def round(self) -> None:
        progress = self.replay.added / (self.steps - self.played_steps)
        rollout = self._collect(min(self.agent.round_steps, self.steps - self.env_steps))
        with self.stopwatch.phase("reward"):
            rollout = replace(rollout, notes=self.reward_model.annotate(rollout))
            self.replay.add(rollout)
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
        with closing(Player(self.environment, self.envs.stream.seed(), "pretraining")) as player:
            played: list[Episode] = list(player.play(actor, episodes))
        self.played_steps += sum(map(len, played))
        return played

    def _collect(self, env_steps: int) -> Transitions:
        """At least `env_steps` transitions, as many from each env, shaped (time, envs)."""
        steps = []
        for done in range(0, env_steps, self.environment.num_envs):
            with self.stopwatch.phase("acting"):
                observations = torch.from_numpy(self.envs.observations).to(self.device)
                actions = self.agent.act(observations, self.replay.added + done).cpu().numpy()
            with self.stopwatch.phase("simulator"):
                steps.append(self.envs.step(actions))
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
