"""Lists what a release promises.

`PYTHONPATH=scripts python -m tests.public_surface` prints it.
"""

import inspect
import json
from importlib import import_module

from public_members import MEMBERS
from write_keys import GROUPS, keys_in

import imitation
from imitation.cli import COMMANDS
from imitation.config.composition import CONF_DIR, group_options


def parameters(function):
    return [name for name in inspect.signature(function).parameters if name != "self"]


def public_surface():
    shared = [*keys_in(CONF_DIR / "config.yaml")]
    surface = [f"key {key}" for key, *_ in shared]
    for name in ("gym.yaml", "none.yaml"):
        surface += [f"key {key}" for key, *_ in keys_in(CONF_DIR / "env" / name)]
    surface += [f"key {key} of robot" for key, *_ in keys_in(CONF_DIR / "env" / "robot.yaml")]
    for group, options in group_options().items():
        for option in options:
            surface.append(f"option {group}={option}")
            if group in GROUPS:
                keys = [*keys_in(CONF_DIR / group / f"{option}.yaml", group)]
                keys += [each for each in shared if each[0].startswith(f"{group}.")]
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


if __name__ == "__main__":
    print(json.dumps(public_surface(), indent=0))
