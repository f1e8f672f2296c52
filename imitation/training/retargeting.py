"""The stage in which demonstrations are played from new starts, and their successes are kept."""

import logging
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from imitation.data.pacing import Phase
from imitation.data.streams import Stream
from imitation.demos.episodes import Episode
from imitation.envs.playing import Playing
from imitation.goals.goal import Goal
from imitation.goals.retargeting import Retargeted, nearest_first
from imitation.task.reaching import ReportedSuccess, Shown
from imitation.training.evaluation import PlayedEpisode, copied

if TYPE_CHECKING:
    from imitation.training.builder import Builder

log = logging.getLogger(__name__)

TRIES = 2  # Of one start, each with another demonstration.
PATIENCE = 20  # Tries with no success at all, after which the rest of the steps are saved.
NOISIER_AT_THE_END = 5  # So that the clone also sees the goal from the side, and from beyond.
PERSISTENCE = 0.8  # Of the noise from one step to the next. White noise would hardly move a hand.


@dataclass(eq=False)
class Retargeting:
    shown: Shown
    goal: Goal
    judge: ReportedSuccess
    noise: float
    stream: Stream
    steps: int = 0
    tries: int = 0

    def teach(self, run: "Builder") -> None:
        """The run's clone is first validated as it is, and then also learns from the successes."""
        agent, selection, steps = run.agent, run.selection, run.agent.guidance.retargeting_steps
        if selection and not selection.next_trial:
            with run.stopwatch.phase("choosing"):
                run.played_steps += selection.validate(agent.final_policy, 0)
            selection.next_trial = selection.rested_at = 0
        log.info("It plays the demonstrations from new starts, for %s steps.", f"{steps:,}")
        with run.stopwatch.phase("retargeting"):
            left = run.steps - run.env_steps - (selection.most_steps if selection else 0)
            kept = [*self.successes(min(steps, left))]
            log.info("Of %d tries, %d reached the goal and are cloned.", self.tries, len(kept))
            run.played_steps += self.steps
            metrics = agent.clone_also(kept, agent.guidance.retargeting_updates) if kept else {}
            run.averages.add("agent", {"retargeted_share": len(kept) / max(1, self.tries)})
            run.averages.add("agent", metrics)

    def successes(self, most_steps: int) -> Iterator[Episode]:
        environment, shown, found = self.judge.environment, self.shown, False
        phase = Phase("retargeting", share=0.5)
        with closing(environment.make()) as env:
            while self.steps < most_steps and (found or self.tries < PATIENCE):
                if (done := max(self.steps / most_steps, phase.time_used)) == 1:
                    return
                phase.tell(done)
                game = environment.play(env, seed := self.stream.seed())
                controllers = nearest_first(shown.takes, self._state(game), shown.scene, self.goal)
                for number, controller in enumerate(controllers[:TRIES]):
                    if number:
                        game.reset(seed)
                    episode = self._play(game, controller, most_steps - self.steps)
                    self.steps, self.tries = self.steps + len(episode), self.tries + 1
                    if succeeded := self.judge.of(episode):
                        found = True
                        yield episode
                    if succeeded or self.steps >= most_steps:
                        break

    def _play(self, game: Playing, controller: Retargeted, most_steps: int) -> PlayedEpisode:
        """Noise is played but not recorded, so the clone learns to recover (Laskey et al. 2017)."""
        spaces, axes = self.judge.environment.spaces, controller.hand.actions
        seen, labels = [copied(game.observation)], list[np.ndarray]()
        noise, terminated, truncated = np.zeros(spaces.actions.size), False, False
        while not (terminated or truncated or controller.is_over or len(labels) == most_steps):
            labels.append(controller.act(self._state(game)))
            fresh = self.stream.generator.normal(0, self.noise, len(axes))
            fresh *= NOISIER_AT_THE_END if controller.is_homing else 1
            noise[axes] = PERSISTENCE * noise[axes] + (1 - PERSISTENCE**2) ** 0.5 * fresh
            played = spaces.actions.decode((labels[-1] + noise).clip(-1, 1)[None])[0]
            _, terminated, truncated = game.step(played)
            seen.append(copied(game.observation))
        states, actions = spaces.observations.stack(seen), spaces.actions.decode(np.array(labels))
        return PlayedEpisode(states[:-1], actions, None, states[1:], terminated, game.outcome())

    def _state(self, game: Playing) -> np.ndarray:
        codec = self.judge.environment.spaces.observations
        return codec.encode([game.observation])[0].astype(float)
