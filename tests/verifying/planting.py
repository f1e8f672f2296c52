"""Sound episodes, and ways to save them wrongly."""

import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from imitation import load_demos
from imitation.config.composition import compose_config
from imitation.config.inputs import build_demos, build_environment
from imitation.demos.selection import BUNDLED
from imitation.verifying import verified_demos
from tests.demo_files import d4rl, write_npz


@cache
def clean(name):
    return load_demos(BUNDLED / f"{name}.npz")[: 2 if name in ("hopper", "walker2d") else 6]


def with_states(episodes, change):
    return [
        replace(
            e, observations=change(e.observations), next_observations=change(e.next_observations)
        )
        for e in episodes
    ]


def with_actions(episodes, change):
    return [replace(episode, actions=change(episode.actions)) for episode in episodes]


def verified(tree, *overrides):
    """As a run with these overrides would have them."""
    if isinstance(tree, str):
        Path("demos").write_text(tree)
    else:
        write_npz(Path("demos"), d4rl(tree) if isinstance(tree, list) else tree)
    config = compose_config([*overrides, "demos.path=demos"])
    return verified_demos(build_demos(config), build_environment(config))


def codes(demos, *severities):
    return [f.code for f in demos.audit.findings if f.severity in (severities or [f.severity])]


def advised(demos):
    """The first override in the first finding."""
    return re.search(r"demos\.[\w.]+=\S+?(?=[.,]?(\s|$))", demos.audit.findings[0].message)[0]


def assert_same(episodes, right, steps=slice(None)):
    assert len(episodes) == len(right)
    for ours, theirs in zip(episodes, right, strict=True):
        for name in ("observations", "actions"):
            expected = getattr(theirs, name)[steps]
            np.testing.assert_allclose(getattr(ours, name), expected, rtol=1e-4, atol=1e-5)


def json_lines(episodes, names, order):
    rows = (
        {
            "episode": number,
            "obs": {names[at]: float(seen[at]) for at in order},
            "action": int(done),
        }
        for number, episode in enumerate(episodes)
        for seen, done in zip(episode.observations, episode.actions, strict=True)
    )
    return "\n".join(map(json.dumps, rows))
