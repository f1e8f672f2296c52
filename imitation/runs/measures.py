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
    parts = []
    if (episode_return := result.get("return_mean")) is not None:
        decimals = 2 if abs(episode_return) < 10 else 1
        text = f"return {episode_return:,.{decimals}f}, length {result['length_mean']:,.0f}"
        parts.append(text if result["score"] is None else f"score {result['score']:.2f} ({text})")
    for key in ("closeness", "success_rate"):
        if result.get(key) is not None:
            parts.append(f"{LABELS[key].lower()} {result[key]:.2f}")
    if result.get("held_out_loss") is not None:
        parts.append(f"held-out loss {result['held_out_loss']:.3g}")
    return ", ".join(parts) or "nothing held out to judge it by"


def describe_briefly(result: Facts) -> str:
    styles = {"score": ".2f", "return_mean": ",.1f", "success_rate": ".2f", "held_out_loss": ".3g"}
    keys = [
        key for key in (headline(result), "success_rate") if key and result.get(key) is not None
    ]
    return ", ".join(f"{LABELS[key].lower()} {result[key]:{styles[key]}}" for key in keys)
