"""The sweep and the report of docs/sweeps.md."""

import csv
import json
import sys
from pathlib import Path

from imitation.cli import main

SWEEP = [
    *("env=hopper", "experiment=gail", "steps=60000"),
    *("reward_model.reward_type=positive,airl", "discriminator.spectral_norm=false,true"),
    *("discriminator.gradient_penalty=0,0.05", "reward_model.normalize_returns=false,true"),
    "seed=300,301,302",
]

if __name__ == "__main__":
    launch = ["train", "-m", "hydra/launcher=joblib", "hydra.sweep.dir=sweep"]
    if status := main([*launch, *SWEEP, *sys.argv[1:]]) or main(["report", "runs=sweep"]):
        sys.exit(status)
    table = [
        [
            "Reward type",
            "Spectral norm",
            "Gradient penalty",
            "Return normalisation",
            "IQM",
            "Interval",
        ]
    ]
    with Path("sweep/report/scores.csv").open() as file:
        for row in csv.DictReader(file):
            values = [part.partition("=")[2] for part in row["setting"].split()[1:]]
            iqm, low, high = (f"{float(row[key]):.2f}" for key in ("iqm", "iqm_low", "iqm_high"))
            table.append([*values, iqm, f"{low} to {high}"])
    Path("summary.json").write_text(json.dumps({"table": table}))
