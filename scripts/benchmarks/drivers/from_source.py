"""Trains on Hopper from a Minari dataset or a CSV, made of the given episodes.

usage: from_source.py minari|csv DEMOS [overrides]
"""

import os
import sys
from pathlib import Path

import numpy as np

from imitation import load_demos
from imitation.cli import main


def write_csv(path: Path, source: str) -> None:
    """As people write it: no next observations, and no flags."""
    rows = [
        np.column_stack(
            [np.full(len(e), index), e.observations, np.asarray(e.actions), np.asarray(e.rewards)]
        )
        for index, e in enumerate(load_demos(source))
    ]
    names = ["episode", *(f"obs_{i}" for i in range(11)), *(f"action_{i}" for i in range(3))]
    np.savetxt(path, np.vstack(rows), "%.9g", ",", header=",".join([*names, "reward"]), comments="")


if __name__ == "__main__":
    kind, source, *overrides = sys.argv[1:]
    os.environ["MINARI_DATASETS_PATH"] = str(Path("minari").resolve())
    path = "demos.csv" if kind == "csv" else "benchmark/hopper-v0"
    if kind == "csv":
        write_csv(Path(path), source)
    else:
        main(["check", "env=hopper", f"demos.path={source}", f"minari={path}"])
    sys.exit(main(["train", "env=hopper", f"demos.path={path}", *overrides, "hydra.run.dir=."]))
