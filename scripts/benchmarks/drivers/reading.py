"""Loading and auditing many Hopper transitions, against numpy's reading of a compressed npz.

Each measurement is a process of its own, so that its peak memory is known.
"""

import json
import pickle
import resource
import subprocess
import sys
import time
from pathlib import Path

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from imitation.demos.keys import DemoKeys
from imitation.demos.selection import BUNDLED, open_demos
from imitation.envs import Environment

FORMATS = ("npz", "HDF5", "parquet", "pickled episodes", "CSV")
SMALL, LARGE = 100_000, 1_000_000
Arrays = dict[str, np.ndarray]


def write(kind: str, path: Path, few: Arrays, copies: int) -> None:
    arrays = {key: np.concatenate([values] * copies) for key, values in few.items()}
    if kind == "npz":
        with path.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)
    elif kind == "HDF5":
        with h5py.File(path, "w") as stored:
            stored.update(arrays)
    elif kind == "parquet":
        lists = pa.FixedSizeListArray.from_arrays
        columns = {k: lists(v.ravel(), v.shape[1]) if v.ndim > 1 else v for k, v in arrays.items()}
        pq.write_table(pa.table(columns), path, use_dictionary=False)
    elif kind == "CSV":
        names = [f"{k}_{i}" if v.ndim > 1 else k for k, v in few.items() for i in range(v[0].size)]
        rows = "".join(",".join(map(str, row)) + "\n" for row in np.column_stack([*few.values()]))
        path.write_text(",".join(names) + "\n" + rows * copies)
    else:
        starts = range(0, len(arrays["rewards"]), 1000)
        path.write_bytes(
            pickle.dumps([{k: v[s : s + 1000] for k, v in arrays.items()} for s in starts], 5)
        )


def measure(reader: str, path: Path) -> None:
    """Prints the seconds, and the megabytes by which the process grew."""
    env = Environment("Hopper-v5")
    assert env.time_limit == 1000
    before, start = peak_megabytes(), time.perf_counter()
    if reader == "numpy":
        assert dict(np.load(path))
    else:
        demos = open_demos(DemoKeys(path=path), env)
        assert demos is not None and not demos.audit.findings
    print(time.perf_counter() - start, peak_megabytes() - before)


def peak_megabytes() -> float:
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    # There, getrusage would start from the parent's peak.
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def measured(reader: str, path: Path) -> list[float]:
    output = subprocess.check_output([sys.executable, __file__, "--measure", reader, path])
    return [*map(float, output.split())]


def main() -> None:
    few = {k: v for k, v in np.load(BUNDLED / "hopper.npz").items() if v.ndim}
    steps, path = len(few["rewards"]), Path("demos")
    size = sum(values.nbytes for values in few.values()) * LARGE / steps / 1e6
    table = [["", "Seconds", "Times numpy's", "Times those of a tenth", "Memory, times the arrays"]]
    for kind in FORMATS:
        write(kind, path, few, SMALL // steps)
        tenth, _ = measured("ours", path)
        write(kind, path, few, LARGE // steps)
        if kind == "npz":
            numpy, _ = measured("numpy", path)
        seconds, memory = measured("ours", path)
        table.append(
            [
                kind,
                *(f"{x:.1f}" for x in (seconds, seconds / numpy, seconds / tenth, memory / size)),
            ]
        )
    path.unlink()
    Path("summary.json").write_text(json.dumps({"table": table}))


if __name__ == "__main__":
    measure(sys.argv[2], Path(sys.argv[3])) if "--measure" in sys.argv else main()
