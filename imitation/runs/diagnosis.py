"""Known ways in which a run fails, as its metrics show them."""

import math
from collections.abc import Sequence
from statistics import fmean

from imitation.runs.folder import Row

GOOD_SCORE = 0.8  # Above it a run has worked, whatever else its metrics look like.
WINDOWS = 5
WINNING_ACCURACY = 0.98
LEAST_ENTROPY = -2.5  # For each action dimension: a deviation of 1% of its range.
LEAST_SHARE_OF_ENTROPY = 0.02  # Of a uniform choice among discrete actions.
FALL = 0.2  # Of the range between a random policy's return and the best.


def diagnose(summary: Row, rows: Sequence[Row]) -> list[dict[str, str]]:
    """Each failure's `code`, and a `message` that ends with the override to try."""
    if (summary.get("score") or 0) >= GOOD_SCORE:
        return []
    rules = {
        "discriminator_won": _discriminator_won,
        "entropy_collapsed": _entropy_collapsed,
        "reward_exploited": _reward_exploited,
    }
    messages = {code: rule(summary, rows) for code, rule in rules.items()}
    return [{"code": code, "message": text} for code, text in messages.items() if text]


def _windows(rows: Sequence[Row], key: str) -> list[float]:
    """The metric's mean in each fifth of the rows that have it. Empty if those are too few."""
    values = [row[key] for row in rows if row.get(key) is not None]
    bounds = [len(values) * index // WINDOWS for index in range(WINDOWS + 1)]
    if len(values) < WINDOWS:
        return []
    return [fmean(values[bounds[index] : bounds[index + 1]]) for index in range(WINDOWS)]


def _discriminator_won(summary: Row, rows: Sequence[Row]) -> str | None:
    sides = [_windows(rows, f"reward/{side}_accuracy")[-2:] for side in ("expert", "agent")]
    if not all(sides) or (accuracy := min(map(min, sides))) < WINNING_ACCURACY:
        return None
    return (
        f"The discriminator has won: it tells {accuracy:.0%} of both sides apart, so its reward "
        "hardly says which of the agent's steps are better. Try discriminator.gradient_penalty=1 "
        "or discriminator.spectral_norm=true."
    )


def _entropy_collapsed(summary: Row, rows: Sequence[Row]) -> str | None:
    # Without a score, a sure policy cannot be told from a stuck one, except by its progress.
    entropy, size = _windows(rows, "agent/entropy")[-2:], summary.get("action_size")
    if not entropy or not size or (summary.get("score") is None and _improved(summary, rows)):
        return None
    discrete = summary["discrete_actions"]
    if max(entropy) > (
        LEAST_SHARE_OF_ENTROPY * math.log(size) if discrete else LEAST_ENTROPY * size
    ):
        return None
    override = "agent.entropy_weight=0.01" if summary["agent"] == "ppo" else "agent.temperature=0.2"
    return (
        f"The policy's entropy has collapsed to {entropy[-1]:.2f}, so it has stopped exploring. "
        f"Try {override}."
    )


def _improved(summary: Row, rows: Sequence[Row]) -> bool:
    true, random = _windows(rows, "train/episode_return"), summary.get("random_return") or 0
    return bool(true) and true[-1] - random > FALL * abs(random)


def _reward_exploited(summary: Row, rows: Sequence[Row]) -> str | None:
    both = [
        row
        for row in rows
        if None not in map(row.get, ("train/episode_return", "reward/episode_return"))
    ]
    true, learned = _windows(both, "train/episode_return"), _windows(both, "reward/episode_return")
    if not true or summary.get("random_return") is None:
        return None
    peak, random = true.index(max(true)), summary["random_return"]
    span = max(true[peak], summary.get("reference_return") or random) - random
    fell = true[peak] - true[-1] > FALL * max(span, FALL * abs(random))
    if not fell or learned[-1] - learned[peak] <= 0.1 * abs(learned[peak]):
        return None
    has_discriminator = any("reward/agent_accuracy" in row for row in rows)
    override = "reward_model.updates=16" if has_discriminator else "reward_model=gail"
    return (
        f"The learned return rose from {learned[peak]:,.1f} to {learned[-1]:,.1f} while the true "
        f"one fell from {true[peak]:,.1f} to {true[-1]:,.1f}, so the agent exploits the reward. "
        f"Try {override}, or more demonstrations."
    )
