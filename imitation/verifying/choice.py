"""Chooses among episodes with what the env knows: its rate, and what random play earns."""

from contextlib import closing, suppress
from copy import deepcopy
from dataclasses import replace
from functools import cache, partial

import numpy as np

from imitation.data.pacing import Phase
from imitation.demos.audit.findings import counted
from imitation.demos.quality.choosing import choose
from imitation.demos.quality.takeovers import leads_to_takeover
from imitation.demos.selection import Demonstrations
from imitation.envs import Environment
from imitation.envs.making import SLOW_STEP
from imitation.errors import ImitationError

RANDOM_EPISODES = 10
REACTION_SECONDS, REACTION_STEPS = 0.75, 15  # Sirius's, at its 20 steps a second.


def with_choice(demos: Demonstrations, environment: Environment | None) -> Demonstrations:
    """With the episodes that `demos.select` chooses, and without the lead-ups to takeovers."""
    audit = demos.audit
    longest = max(map(len, audit.episodes), default=0)
    choice = choose(audit, cache(partial(_random_returns, environment, longest)))
    if all(episode.interventions is None for episode in audit.episodes):
        return replace(demos, choice=choice)
    steps = demos.keys.reaction_steps
    if steps is None:
        steps = _reaction_steps(demos, environment)
    demos = replace(demos, choice=choice, reaction_steps=steps)
    if count := sum(leads_to_takeover(episode, steps).sum() for episode in demos.episodes):
        seen = (
            f"A person took over from a policy. Up to {counted(steps, 'step')} before each takeover"
        )
        fix = "To change that, use demos.reaction_steps=N"
        audit.report("takeovers", "info", f"{seen} are not imitated, {count:,} in all. {fix}.")
    return demos


def _reaction_steps(demos: Demonstrations, environment: Environment | None) -> int:
    rate = demos.recording.rate
    with suppress(ImitationError):  # The env states none.
        rate = environment.steps_a_second() if environment else rate
    return max(1, round(REACTION_SECONDS * rate)) if rate else REACTION_STEPS


def _random_returns(environment: Environment | None, longest: int) -> np.ndarray | None:
    """In an env of its own and from fixed seeds, so that it changes nothing in a run."""
    if environment is None:
        return None
    count = 1 if environment.step_seconds >= SLOW_STEP else RANDOM_EPISODES
    phase = Phase("playing at random")
    returns, actions = np.zeros(count), deepcopy(environment.spaces.action_space)
    actions.seed(0)
    with closing(environment.make()) as env:
        for seed in range(count):
            game, ends = environment.play(env, seed), [False]
            while not any(ends):
                reward, *ends = game.step(actions.sample())
                returns[seed] += reward
                phase.tell((seed + len(game.actions) / environment.time_limit) / count)
    returns *= max(1, longest / environment.time_limit)  # As if it had played as long as they did.
    return returns if np.isfinite(returns).all() else None
