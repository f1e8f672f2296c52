"""Runs with made-up numbers, and what a report makes of them."""

import csv
import json
from pathlib import Path

import pytest
import yaml

from imitation.report.grouping import find_groups
from imitation.report.output import Output
from imitation.report.references import on_one_scale
from imitation.report.remarks import find_warnings
from imitation.report.runs import read_runs

NASTY = "=1+2 <script>&$x_1$ 100% #a|b \\q{ *c*"


def write_run(score, seed=0, env="Hopper-v5", overrides=(), config=None, sweep="sweep", **summary):
    """A run's three files, as training writes them."""
    folder = Path(sweep) / str(len(list(Path(sweep).glob("*"))))
    folder.mkdir(parents=True)
    method = summary.get("method", "gail")
    facts = {"id": "x", "name": f"{method}-sac-{env}", "method": method, "agent": "sac", "env": env}
    facts |= {"seed": seed, "overrides": [*overrides, f"seed={seed}"], "status": "finished"}
    facts |= {"score": score, "return_mean": 100 * score, "env_steps": 1000}
    facts |= {"random_return": 0, "reference_return": 100, "demos_digest": env, "demos_episodes": 1}
    (folder / "summary.json").write_text(json.dumps(facts | summary))
    given = dict(override.split("=", 1) for override in overrides)
    (folder / "config.yaml").write_text(yaml.safe_dump(config or given | {"seed": seed}))
    rows = [
        {
            "env_steps": 500 * i,
            "wall_seconds": i + seed,
            "eval/score": score * i / 2,
            "eval/return_mean": i,
            "eval/episodes": 30 if i == 2 else 2,
            "agent/entropy": -i * score,
        }
        for i in range(3)
    ]
    (folder / "metrics.jsonl").write_text(
        "".join(json.dumps(row) + "\n" for row in rows) + '{"env_st'
    )
    return folder


@pytest.fixture
def unsaved(monkeypatch):
    """Figures are laid out and drawn, which shows their faults, but become no PNG and no PDF."""
    monkeypatch.setattr(Output, "figure", lambda _, name, figure: figure.draw_without_rendering())


def found():
    runs = on_one_scale(read_runs(Path("sweep")))
    return (groups := find_groups(runs)), " ".join(find_warnings(runs, groups))


def table(name, report="sweep/report"):
    with Path(f"{report}/{name}.csv").open() as file:
        return list(csv.DictReader(file))
