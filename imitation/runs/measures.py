"""How a run's time is counted, and which number says how well it did."""

from collections.abc import Mapping
from typing import Any

Facts = Mapping[str, Any]
HEADLINES = ("score", "return_mean", "held_out_loss")
LOWER_IS_BETTER = ("held_out_loss",)
LABELS = {
    "env_steps": "Env steps",
    "updates": "Updates",
    "wall_seconds": "Seconds",
    "score": "Score",
    "return_mean": "Return",
    "closeness": "Closeness",
    "success_rate": "Success rate",
    "held_out_loss": "Held-out loss",
}


def clock_of(facts: Facts) -> str:
    """Of a summary or a row. An agent that takes no env steps counts its updates."""
    return "updates" if "updates" in facts else "env_steps"


def headline(result: Facts) -> str | None:
    return next((key for key in HEADLINES if result.get(key) is not None), None)


def describe_result(result: Facts) -> str:
    """Each mean with the standard deviation of its episodes, and how many those were."""
    parts = []
    if (episode_return := result.get("return_mean")) is not None:
        style = ",.2f" if abs(episode_return) < 10 else ",.1f"
        text = f"{_with_spread(result, 'return_mean', style)}, length {result['length_mean']:,.0f}"
        scored = result["score"] is not None
        parts.append(f"{_with_spread(result, 'score', '.2f')} ({text})" if scored else text)
    for key in ("closeness", "success_rate"):
        if result.get(key) is not None:
            parts.append(_with_spread(result, key, ".2f"))
    parts = [", ".join(parts) + _over(result)] if parts else []
    if result.get("held_out_loss") is not None:
        parts.append(f"held-out loss {result['held_out_loss']:.3g}")
    return ", ".join(parts) or "nothing held out to judge it by"


def describe_briefly(result: Facts) -> str:
    styles = {"score": ".2f", "return_mean": ",.1f", "success_rate": ".2f", "held_out_loss": ".3g"}
    keys = [
        key for key in (headline(result), "success_rate") if key and result.get(key) is not None
    ]
    text = ", ".join(_with_spread(result, key, styles[key]) for key in keys)
    return text + _over(result) * (result.get("return_mean") is not None)


def deviation_key(key: str) -> str:
    """Of the standard deviation over the episodes of which `key` is the mean."""
    return f"{key.removesuffix('_mean')}_std"


def _with_spread(result: Facts, key: str, style: str) -> str:
    text, deviation = f"{LABELS[key].lower()} {result[key]:{style}}", result.get(deviation_key(key))
    is_known = deviation is not None and result.get("episodes") != 1
    return f"{text} ± {deviation:{style}}" if is_known else text


def _over(result: Facts) -> str:
    count = result.get("episodes")
    return f" over {count:,} episode{'s' * (count > 1)}" if count else ""
