"""How a run's time is counted, and which number says how well it did."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Facts = Mapping[str, Any]
HEADLINES = ("score", "return_mean", "held_out_loss")
SUCCESS_RATES = ("success_rate", "inferred_success_rate")
HIGHER_IS_BETTER = ("score", "return_mean", "closeness", *SUCCESS_RATES, "survival_rate")
LOWER_IS_BETTER = ("held_out_loss", "pose_error", "speed_error")
OF_MOTION = ("pose_error", "speed", "clip_speed", "commanded_speed", "speed_error", "survival_rate")
FEW = 10  # Fewer episodes are too few for a rate.
LABELS = {
    "env_steps": "Env steps",
    "updates": "Updates",
    "wall_seconds": "Seconds",
    "score": "Score",
    "return_mean": "Return",
    "length_mean": "Episode length",
    "closeness": "Closeness",
    "success_rate": "Success rate",
    "inferred_success_rate": "Inferred success rate",
    "held_out_loss": "Held-out loss",
    "pose_error": "Pose error (rad)",
    "speed": "Speed (m/s)",
    "survival_rate": "Share of episodes that last",
}


def clock_of(facts: Facts) -> str:
    """Of a summary or a row. An agent that takes no env steps counts its updates."""
    return "updates" if "updates" in facts else "env_steps"


def headline(result: Facts) -> str | None:
    return next((key for key in HEADLINES if result.get(key) is not None), None)


def evaluations(rows: Iterable[Facts], metric: str) -> list[dict[str, Any]]:
    """The rows in which an evaluation measured it, without the `eval/` of their keys."""
    return [
        {key.removeprefix("eval/"): value for key, value in row.items()}
        for row in rows
        if row.get(f"eval/{metric}") is not None
    ]


def ends_apart(results: Sequence[Facts]) -> bool:
    """Whether a curve would jump to its last result, of other episodes or an earlier policy."""
    is_earlier = any(r.get("kept_step") not in (None, r.get(clock_of(r))) for r in results[-1:])
    return is_earlier or len({result.get("episodes") for result in results[-2:]}) > 1


def usual_objective(summary: Facts) -> str | None:
    """With demonstrations and no score, the env's reward may be only a placeholder."""
    if summary.get("score") is None and summary.get("inferred_success_rate") is not None:
        return "inferred_success_rate"
    can_rank = summary.get("expert_closeness") is not None
    return "closeness" if can_rank and summary.get("score") is None else headline(summary)


def describe_result(result: Facts, count: bool = True) -> str:
    """Each mean with the standard deviation of its episodes, and how many those were."""
    parts = []
    if result.get("pose_error") is not None:
        parts.append(_motion(result))
    elif (episode_return := result.get("return_mean")) is not None:
        style = ",.2f" if abs(episode_return) < 10 else ",.1f"
        text = f"{_with_spread(result, 'return_mean', style)}, length {result['length_mean']:,.0f}"
        scored = result["score"] is not None
        parts.append(f"{_with_spread(result, 'score', '.2f')} ({text})" if scored else text)
    for key in ("closeness", *SUCCESS_RATES):
        if result.get(key) is not None:
            parts.append(_with_spread(result, key, ".2f"))
    parts = [", ".join(parts) + _over(result) * count] if parts else []
    if result.get("held_out_loss") is not None:
        parts.append(f"held-out loss {result['held_out_loss']:.3g}")
    return ", ".join(parts) or "nothing held out to judge it by"


def _motion(result: Facts) -> str:
    aim = "clip" if result.get("clip_speed") is not None else "commanded"
    speed = f"{result['speed']:.2f} m/s ({aim} {result[f'{aim}_speed']:.2f})"
    return f"{result['survival_rate']:.0%} last, {speed}, pose error {result['pose_error']:.3f}"


def describe_briefly(result: Facts) -> str:
    styles = {"return_mean": ",.1f", "held_out_loss": ".3g"}
    shown = ["closeness"] * (result.get("score") is None) + [headline(result) or "", *SUCCESS_RATES]
    keys = [key for key in shown if result.get(key) is not None]
    text = ", ".join(_with_spread(result, key, styles.get(key, ".2f")) for key in keys)
    return text + _over(result) * (result.get("return_mean") is not None)


def deviation_key(key: str) -> str:
    """Of the standard deviation over the episodes of which `key` is the mean."""
    return f"{key.removesuffix('_mean')}_std"


def _with_spread(result: Facts, key: str, style: str) -> str:
    if key in SUCCESS_RATES and (episodes := result.get("episodes") or FEW) < FEW:
        verb = "succeeded" if key == "success_rate" else "reached the inferred goal"
        return f"{round(result[key] * episodes)} of {episodes} {verb}"
    text, deviation = f"{LABELS[key].lower()} {result[key]:{style}}", result.get(deviation_key(key))
    is_known = deviation is not None and result.get("episodes") != 1
    return f"{text} ± {deviation:{style}}" if is_known else text


def _over(result: Facts) -> str:
    return f" over {counted([result['episodes']], 'episode')}" if result.get("episodes") else ""


def counted(counts: Iterable[int | None], noun: str, plural: str = "s") -> str:
    """As in "1 seed" and "3-5 seeds"."""
    known = sorted({count for count in counts if count is not None})
    numbers = "-".join(f"{count:,}" for count in dict.fromkeys(known[:1] + known[-1:]))
    return f"{numbers} {noun}{plural * (known != [1])}"
