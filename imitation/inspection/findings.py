"""The numbers of an inspection, as inspection.json holds them, and what they mean."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np
import torch

from imitation.data.streams import Stream
from imitation.inspection.epic import Epic, correlation, is_flat
from imitation.inspection.stand_in import StandIn
from imitation.inspection.steps import Payer, Side, joined, length, mixture, taken
from imitation.runs.folder import Row

COVERAGE = 1500  # Steps that EPIC is taken over.
LEAST_STEPS = 20  # For a stand-in to learn from.
GOOD_FIT = 0.9
CLEAR_GAP = 0.2  # Between two means, in standard deviations of the reward.


def describe_side(side: Side, gamma: float) -> Row:
    """Values are discounted sums without end, so there are none with a gamma of 1."""
    rewards, horizon = side.rewards, 1 / (1 - gamma) if gamma < 1 else np.nan
    ended = [course for course in side.courses if course.terminated]
    numbers = {
        "mean": rewards.mean(),
        "std": rewards.std(),
        "return": fmean(course.rewards.sum() for course in side.courses),
        "true_return": fmean(course.true.sum() for course in side.courses),
        "last_step": fmean(course.rewards[-1] for course in ended or side.courses),
        "value_of_ending": horizon * fmean(c.after_ending for c in ended or side.courses),
        "value_of_going_on": horizon * rewards.mean(),
    }
    counts = {"episodes": len(side.courses), "steps": len(rewards), "terminated": len(ended)}
    return counts | {k: float(v) if np.isfinite(v) else None for k, v in numbers.items()}


def against_the_truth(payer: Payer, sides: Sequence[Side]) -> tuple[Row, str | None]:
    """And why some of it is missing. Each side weighs the same, however long its episodes are."""
    found: Row = dict.fromkeys(("correlation", "return_correlation", "epic", "stand_in_fit"))
    if not (sides := [side for side in sides if np.isfinite(side.true).all()]):
        return found, "There is no true reward to compare it with."
    rewards, true = (
        np.concatenate([getattr(s, key) for s in sides]) for key in ("rewards", "true")
    )
    weights = np.concatenate([np.full(len(s.true), 1 / len(s.true)) for s in sides])
    returns = np.array([[c.rewards.sum(), c.true.sum()] for s in sides for c in s.courses])
    found["correlation"] = correlation(rewards, true, weights)
    found["return_correlation"] = correlation(*returns.T)
    samples = [taken(side.sample, ~side.sample.terminated.numpy()) for side in sides]
    samples = [each for each in samples if length(each)]
    reasons = {
        "the true reward is the same on every step": is_flat(true),
        "this reward reads an episode's history": payer.function.has_memory,
        "the observations are images": bool(payer.function.spaces.observations.images),
        "too few steps go on to another": sum(map(length, samples)) < LEAST_STEPS,
    }
    for reason in filter(reasons.get, reasons):
        return found, f"There is no EPIC distance, since {reason}."
    stream = Stream(0, "epic")
    stand_in, steps = StandIn(joined(samples), stream), mixture(samples, COVERAGE, stream)
    steps = replace(steps, is_demo=torch.zeros_like(steps.is_demo))
    epic = Epic(steps, payer.gamma, stand_in.completed)
    found["epic"] = epic.distance(payer, lambda steps: steps.env_rewards.double().numpy())
    found["stand_in_fit"] = stand_in.fit
    if found["epic"] is None:
        return found, "There is no EPIC distance, since nothing is left once shaping is taken away."
    if stand_in.fit < GOOD_FIT:
        return found, (
            f"EPIC's stand-in explains only {max(0, stand_in.fit):.0%} of the true reward, so the "
            "distance is rough. More episodes may help."
        )
    return found, None


def warnings(sides: Sequence[Side], described: Row) -> Iterator[str]:
    rewards = np.concatenate([side.rewards for side in sides])
    expert, random, policy = map(described.get, ("expert", "random", "policy"))
    if is_flat(rewards):
        yield f"The reward is flat: it pays {rewards.mean():.3g} for every step."
    elif expert and random and random["mean"] - expert["mean"] > CLEAR_GAP * rewards.std():
        yield "The reward is inverted: it pays random steps more than the expert's."
    if not (expert and policy) or policy["value_of_ending"] is None:
        return
    # Where no episode terminates, the env may well have no way to.
    can_fall = not expert["terminated"] and any(each["terminated"] for each in described.values())
    if can_fall and policy["value_of_ending"] > policy["value_of_going_on"]:
        yield "The reward pays the policy for ending an episode, and the expert ends none."
    arrives = expert["terminated"] == expert["episodes"]
    if arrives and expert["value_of_ending"] < expert["value_of_going_on"]:
        yield "The reward pays more for going on than for ending, and the expert always ends."
