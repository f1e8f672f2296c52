"""Refuses a ResNet whose weights look plain, but which timm runs in another way.

A blur before each stride has no weights, and nor has the scaling of the pixels. Only the model's
config.json tells of them, or else its name.
"""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from imitation.data.pretrained import FIX, MEAN, STD
from imitation.errors import ImitationError, import_extra, one_line

CARD = "config.json"
PLAIN = re.compile(r"(tv_|gluon_|ssl_|swsl_)?(wide_)?resnet\d+(_2|_v1b)?")
KNOWN_VARIANTS = re.compile(r"resnet(blur|aa)\d+|resnet\d+[._]ra4\w*")
ONLY_OF_THE_HEAD = {"num_classes", "global_pool", "drop_rate", "drop_path_rate", "drop_block_rate"}


def refuse_other_resnet(name: str) -> None:
    """For a new run. A stored network keeps the features that it learned with."""
    card = _card(name)
    if reason := _difference(card) if card else _told_by_name(name):
        raise ImitationError(
            f"{one_line(name)} {reason}, so its features here would not be timm's. {FIX}"
        )


def _card(name: str) -> dict[str, Any] | None:
    try:
        if name.endswith(".safetensors"):
            path = Path(name).expanduser().with_name(CARD)
        else:
            hub = import_extra("huggingface_hub", "pretrained", "Fetching a model")
            path = Path(hub.hf_hub_download(name, CARD))
        card = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return card if isinstance(card, dict) and "architecture" in card else None


def _difference(card: dict[str, Any]) -> str | None:
    if not PLAIN.fullmatch(architecture := str(card["architecture"])):
        return f"is a {one_line(architecture, 40)}"
    if changed := sorted(set(card.get("model_args") or ()) - ONLY_OF_THE_HEAD):
        return f"is built with its own {one_line(changed[0], 40)}"
    pixels = card.get("pretrained_cfg") or card
    for key, ours in (("mean", MEAN.flatten()), ("std", STD.flatten())):
        if not np.allclose(pixels.get(key, ours), ours, atol=1e-3):
            return f"scales its pixels by the {key} {pixels[key]}, and not by ImageNet's"
    return None


def _told_by_name(name: str) -> str | None:
    match = KNOWN_VARIANTS.search("/".join(Path(name).parts[-2:]).lower())
    return match and f"is named as a {match[0]}"
