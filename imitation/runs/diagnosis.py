"""Known ways in which a run fails, as its metrics show them."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from imitation.runs.folder import Row
from imitation.runs.measures import deviation_key, evaluations

GOOD = {"score": 0.8, "closeness": 0.85, "success_rate": 0.7, "inferred_success_rate": 0.7}
"""Of the expert's. Below it a run is far."""
BEYOND_THE_EXPERT = 1.1
WINDOWS = 5
ROUNDING = 1e-5  # Of a reward's level.
CLEAR_GAP, WIDE_GAP = 0.2, 0.5  # Between the two sides' mean rewards, in the reward's deviations.
FAIR_CHANCE = 10_000  # Env steps. Sooner, an agent that has gained nothing may only be slow.
GAIN = 0.1  # Of the expert's result, and of the gap between the sides.
WINNING_ACCURACY = 0.98
IMPOSSIBLE_VALUE = 5  # Times the most that the rewards could sum to.
LEAST_ENTROPY = -2.5  # For each action dimension: a deviation of 1% of its range.
LEAST_SHARE_OF_ENTROPY = 0.02  # Of a uniform choice among discrete actions.
FALL = 0.2  # Of the range between a random policy's return and the best.
OF_THE_ENV = ("env", "success", "rnd", "icm", "ngu")
"""Rewards that are not meant to favour the demonstrations, and may well be constant."""


@dataclass(frozen=True)
class Evidence:
    summary: Row
    rows: Sequence[Row]
    config: Row
    """Flat. Empty for a run that was made without Hydra."""

    @property
    def measure(self) -> str:
        """Success where it chose the policy, else the score, else closeness. Empty with none."""
        for key in (f"{self.config.get('selection.by')}_rate", "score"):
            if self.summary.get(key) is not None:
                return key
        can_rank = None not in map(self.summary.get, ("closeness", "expert_closeness"))
        return "closeness" if can_rank else ""

    @property
    def expert(self) -> float:
        return self.summary["expert_closeness"] if self.measure == "closeness" else 1.0

    @property
    def share(self) -> float | None:
        """Of the expert's result, that the run's policy has."""
        return self.summary[self.measure] / self.expert if self.measure else None

    @property
    def is_far(self) -> bool:
        return self.share is not None and self.share < GOOD[self.measure]

    def windows(self, key: str, beside: Sequence[str] = ()) -> list[float]:
        """The metric's mean in each fifth of the rows that have it. Empty if those are too few."""
        values = [row[key] for row in self.rows if None not in map(row.get, (key, *beside))]
        bounds = [len(values) * index // WINDOWS for index in range(WINDOWS + 1)]
        if len(values) < WINDOWS:
            return []
        return [fmean(values[bounds[index] : bounds[index + 1]]) for index in range(WINDOWS)]

    def gaps(self) -> list[float]:
        """How much more the reward pays the expert than the agent, in its deviations."""
        keys = "reward/expert_mean", "reward/agent_mean", "reward/std"
        # An agent stays at the goal, and so outearns tries that stop as they reach it.
        if self.summary["reward_model"] in (*OF_THE_ENV, "goal") or _reward_flat(self):
            return []
        sides = zip(*(self.windows(key, keys) for key in keys), strict=True)
        return [(expert - agent) / (std or 1) for expert, agent, std in sides]

    def scaled(self, factor: float, *keys: str) -> str | None:
        """An override of the first of these keys that the run has, and that is not 0."""
        given = (key for key in keys if self.config.get(key))
        return next((f"{key}={factor * self.config[key]:g}" for key in given), None)

    @property
    def longer(self) -> str:
        return f"steps={round(3 * self.summary['env_steps'], -3) or 10_000}"


def diagnose(summary: Row, rows: Sequence[Row], config: Row) -> list[dict[str, str]]:
    """Each failure's `code`, and a `message` that ends with the override to try."""
    run = Evidence(summary, rows, config)
    rules = dict(OF_THE_REWARD)
    if run.is_far or run.share is None:  # A run that has worked may show these all the same.
        rules |= {
            "critic_diverged": _critic_diverged,
            "discriminator_won": _discriminator_won,
            "entropy_collapsed": _entropy_collapsed,
            "reward_exploited": _reward_exploited,
        }
    found = [*_doubts_of_the_data(run), *_found(run, rules)]
    if run.is_far:
        found = found or _found(run, {"reward_ignored": _reward_ignored})
        found += _found(run, {"worse_than_clone": _worse_than_clone})
        found = found or _found(run, {"far_from_demonstrations": _far_from_demonstrations})
    return found


def diagnose_early(summary: Row, rows: Sequence[Row]) -> list[dict[str, str]]:
    """Those that no more training would mend."""
    return _found(Evidence(summary, rows, {}), OF_THE_REWARD)


def _doubts_of_the_data(run: Evidence) -> Iterator[dict[str, str]]:
    """What the audit found and could not repair. No other remedy helps while it stands."""
    settled = {*run.summary.get("demos_repairs", ()), "actions_out_of_bounds"}
    for finding in run.summary.get("demos_findings", ()):
        # A clone of failures scores well against their own mean.
        matters = run.is_far or run.share is None or finding["code"] == "uneven_returns"
        if matters and finding["severity"] == "warning" and finding["code"] not in settled:
            message = f"Start with the demonstrations. {finding['message']}"
            yield {"code": finding["code"], "message": message}


def _found(
    run: Evidence, rules: Mapping[str, Callable[[Evidence], str | None]]
) -> list[dict[str, str]]:
    return [{"code": code, "message": text} for code, rule in rules.items() if (text := rule(run))]


def _reward_flat(run: Evidence) -> str | None:
    keys = "reward/agent_mean", "reward/std"
    levels, deviations = (run.windows(key, keys)[-2:] for key in keys)
    if not levels or run.summary["reward_model"] in OF_THE_ENV:
        return None
    if max(deviations) > ROUNDING * abs(levels[-1]):
        return None
    return (
        f"The reward is flat: it pays {levels[-1]:.3g} for every step, so it cannot tell the agent "
        f"which are better. {_another_reward(run)}"
    )


def _reward_inverted(run: Evidence) -> str | None:
    """An agent may come to earn more than the expert, but not from its first steps on."""
    if not (gaps := run.gaps()) or max(gaps) > -CLEAR_GAP or max(gaps[-2:]) > -WIDE_GAP:
        return None
    if (run.share or 0) > BEYOND_THE_EXPERT:
        return None
    expert, agent = (run.windows(f"reward/{side}_mean")[-1] for side in ("expert", "agent"))
    return (
        f"The reward is inverted: from the start it has paid the agent's steps more than the "
        f"expert's, lately {agent:.3g} against {expert:.3g}. Check its sign. {_another_reward(run)}"
    )


def _another_reward(run: Evidence) -> str:
    if run.config.get("reward_model.frozen"):
        return "Try reward_model.frozen=false."
    if run.config.get("reward_model.reward_type") == "fairl":  # It falls as the logit rises.
        return "Try reward_model.reward_type=positive."
    other = "pwil" if run.summary["reward_model"] == "gail" else "gail"
    return f"Try reward_model={other}, or look at it with `imitate inspect`."


OF_THE_REWARD = {"reward_flat": _reward_flat, "reward_inverted": _reward_inverted}


def _reward_ignored(run: Evidence) -> str | None:
    gaps = run.gaps()
    if not gaps or min(gaps[-2:]) < WIDE_GAP or run.summary["env_steps"] < FAIR_CHANCE:
        return None
    expert, agent = (run.windows(f"reward/{side}_mean") for side in ("expert", "agent"))
    # A reward that learns may pay less and less for steps that get better.
    first, *later = (row[run.measure] for row in evaluations(run.rows, run.measure))
    gained = fmean(later[-3:] or [first]) - first > GAIN * run.expert
    if gained or agent[-1] - min(agent) > GAIN * (expert[-1] - min(agent)):
        return None
    if run.config.get("agent.standardize_rewards") is False:
        override = "agent.standardize_rewards=true"
    else:
        rates = "agent.actor_learning_rate", "agent.learning_rate"
        override = run.scaled(0.1, "guidance.cloning_weight") or run.scaled(3, *rates) or run.longer
    return (
        f"The agent ignores its reward: it earns {agent[-1]:.3g} a step where the expert would "
        f"earn {expert[-1]:.3g}, and it has come no nearer. Try {override}."
    )


def _critic_diverged(run: Evidence) -> str | None:
    errors = run.windows("agent/critic_loss") or run.windows("agent/value_error")
    levels, deviations = run.windows("reward/agent_mean"), run.windows("reward/std")
    if not (errors and levels and "gamma" in run.summary):
        return None
    gamma = run.summary["gamma"]
    horizon = 1 / (1 - gamma) if gamma < 1 else run.summary["length_mean"]
    # An agent may standardise its rewards, so they count as at least 1.
    most = horizon * max(1, max(map(abs, levels)) + 3 * max(deviations))
    most = max([most, *map(abs, run.windows("reward/episode_return"))])  # Rare ones may be large.
    values = [abs(error) ** 0.5 for error in errors[-3:]] + run.windows("agent/q")[-3:]
    value = max(map(abs, values))
    if value < IMPOSSIBLE_VALUE * most:
        return None
    rates = "agent.critic_learning_rate", "agent.learning_rate"
    override = run.scaled(0.1, *rates) or "a lower learning rate"
    if run.config.get("agent.critic_layer_norm") is False:
        override = f"agent.critic_layer_norm=true or {override}"
    return (
        f"The critic has diverged: its values or errors reached {value:,.0f}, and the rewards sum "
        f"to about {most:,.0f} at most. Try {override}."
    )


def _discriminator_won(run: Evidence) -> str | None:
    sides = [run.windows(f"reward/{side}_accuracy")[-2:] for side in ("expert", "agent")]
    if not all(sides) or (accuracy := min(map(min, sides))) < WINNING_ACCURACY:
        return None
    weight = max(1, 10 * run.config.get("discriminator.gradient_penalty", 0))
    other = " or discriminator.spectral_norm=true" * (
        not run.config.get("discriminator.spectral_norm")
    )
    return (
        f"The discriminator has won: it tells {accuracy:.0%} of both sides apart, so its reward "
        "hardly says which of the agent's steps are better. "
        f"Try discriminator.gradient_penalty={weight:g}{other}."
    )


def _entropy_collapsed(run: Evidence) -> str | None:
    summary = run.summary
    entropy, size = run.windows("agent/entropy")[-2:], summary.get("action_size")
    # Without a measure, a sure policy cannot be told from a stuck one, except by its progress.
    if not entropy or not size or (run.share is None and _improved(run)):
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


def _improved(run: Evidence) -> bool:
    true, random = run.windows("train/episode_return"), run.summary.get("random_return") or 0
    return bool(true) and true[-1] - random > FALL * abs(random)


def _reward_exploited(run: Evidence) -> str | None:
    if _reward_inverted(run) or not (seen := _returns_part(run) or _outearns_the_expert(run)):
        return None
    has_discriminator = any("reward/agent_accuracy" in row for row in run.rows)
    override = "reward_model.updates=16" if has_discriminator else "reward_model=gail"
    return f"{seen}, so the agent exploits the reward. Try {override}, or more demonstrations."


def _returns_part(run: Evidence) -> str | None:
    keys, summary = ("train/episode_return", "reward/episode_return"), run.summary
    true, learned = (run.windows(key, keys) for key in keys)
    if not true or summary.get("random_return") is None:
        return None
    peak, random = true.index(max(true)), summary["random_return"]
    span = max(true[peak], summary.get("reference_return") or random) - random
    fell = true[peak] - true[-1] > FALL * max(span, FALL * abs(random))
    if not fell or learned[-1] - learned[peak] <= 0.1 * abs(learned[peak]):
        return None
    return (
        f"The learned return rose from {learned[peak]:,.1f} to {learned[-1]:,.1f} while the true "
        f"one fell from {true[peak]:,.1f} to {true[-1]:,.1f}"
    )


def _outearns_the_expert(run: Evidence) -> str | None:
    if not run.is_far or max(run.gaps()[-2:], default=0) > -CLEAR_GAP:
        return None
    return "Its steps have come to earn more than the expert's, though it is far from them"


def _worse_than_clone(run: Evidence) -> str | None:
    """The first evaluation is of the clone, or of the policy that `init` gave."""
    key, first, last = run.measure, run.rows[0], run.summary
    is_able = "agent/cloning_loss" in first or run.config.get("init")
    is_able = is_able and not key.endswith("_rate")  # A few episodes give no rate.
    if not is_able or "updates" in last or first.get(f"eval/{key}") is None:
        return None
    (clone,) = evaluations([first], key)
    errors = [
        each.get(deviation_key(key), 0) / each.get("episodes", 1) ** 0.5 for each in (clone, last)
    ]
    ended = last[key] if last.get(f"last_{key}") is None else last[f"last_{key}"]
    if clone[key] - ended < FALL * run.expert + 2 * math.hypot(*errors):
        return None
    weight = max(10, 4 * run.config.get("guidance.cloning_weight", 0))
    is_guided = "guidance.cloning_weight" in run.config
    override = f"guidance.cloning_weight={weight:g}" if is_guided else "guidance=bc"
    return (
        f"The policy is worse than the clone that it began as: its {key} fell from "
        f"{clone[key]:.2f} to {ended:.2f}. Try {override}."
    )


def _far_from_demonstrations(run: Evidence) -> str:
    summary, key = run.summary, run.measure
    measure = f"a{'n' * key.startswith('i')} {key.replace('_', ' ')}"
    if "updates" in summary:
        advice = "agent=sac, which also learns in the env, or more demonstrations"
    elif summary.get("recipe") == "motion":
        advice = f"{run.longer}, and look at the clip with `imitate check plot=clip.gif`"
    elif summary["method"] == summary["reward_model"] and summary.get("recipe") != "style":
        advice = f"{run.longer}, or guidance=bc"
    else:
        advice = f"{run.longer}, or more demonstrations"
    return (
        f"The policy is far from the demonstrations, with {measure} of {summary[key]:.2f} "
        f"against the expert's {run.expert:.2f}, and the metrics show no known fault. Try {advice}."
    )
