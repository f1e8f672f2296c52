"""Lists what a release promises.

`PYTHONPATH=scripts python -m tests.public_surface` prints it.
"""

import inspect
import json
from importlib import import_module

from write_keys import GROUPS, keys_in

import imitation
from imitation.cli import COMMANDS
from imitation.config.composition import CONF_DIR, group_options


def parameters(function):
    return [name for name in inspect.signature(function).parameters if name != "self"]


def public_surface():
    surface = [f"key {key}" for key, *_ in keys_in(CONF_DIR / "config.yaml")]
    for name in ("gym.yaml", "none.yaml"):
        surface += [f"key {key}" for key, *_ in keys_in(CONF_DIR / "env" / name)]
    for group, options in group_options().items():
        for option in options:
            surface.append(f"option {group}={option}")
            if group in GROUPS:
                keys = keys_in(CONF_DIR / group / f"{option}.yaml", group)
                surface += [f"key {key} of {option}" for key, *_ in keys]
    for path in CONF_DIR.rglob("*.yaml"):
        words = path.read_text().replace(",", " ").split()
        surface += [f"target {word}" for word in words if word.startswith("imitation.")]
    for command in COMMANDS:
        function = getattr(import_module(f"imitation.cli.{command}"), command, None)
        options = set(parameters(function)) - {"overrides"} if function else ()
        surface += [f"command {command}", *(f"command {command} {key}=" for key in options)]
    for name in imitation.__all__:
        surface.append(f"name {name}")
        value = getattr(imitation, name)
        members = {"": value} if inspect.isfunction(value) else {}
        members |= {
            f".{each}": getattr(value, each, None) for each in MEMBERS.get(name, "").split()
        }
        for suffix, member in members.items():
            if inspect.isfunction(member):
                surface.append(f"name {name}{suffix}({', '.join(parameters(member))})")
            elif member is not None or suffix[1:] in value.__annotations__:
                surface.append(f"name {name}{suffix}")
    return sorted(set(surface) - {"target imitation.cli.sweeps.SweepStart"})


MEMBERS = {
    "Adam": "__init__ minimize",
    "AdversarialRewardModel": "objective",
    "Agent": "setup learn with_cloning needs replays state context",
    "Batch": "observations actions returns discounts next_observations ended is_demo",
    "Buffer": "draw all __getitem__",
    "Discriminator": "__init__ forward",
    "Episode": "observations actions rewards next_observations terminated",
    "Experience": "rollout batches",
    "LoadedReward": "__call__ logits differentiable",
    "Need": "DEMO_ACTIONS DEMO_REWARDS BOUNDED_ACTIONS CONTINUOUS_ACTIONS DISCRETE_ACTIONS "
    "LOG_PROBS REPLAY",
    "Policy": "act act_on_batch distribution make_encoder",
    "RewardFunction": "__init__ forward",
    "RewardModel": "setup fit learn annotate observe schedule state demos needs context",
    "Run": "path summary config metrics policy reward",
    "Stream": "normal uniform integers",
    "Transitions": "observations actions next_observations env_rewards terminated truncated "
    "is_demo notes ended",
}
"""Those that the manual names."""

if __name__ == "__main__":
    print(json.dumps(public_surface(), indent=0))
