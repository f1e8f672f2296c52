"""No file runs code, hangs, takes all memory or ends in a traceback."""

import gzip
import os
import pickle
import sys
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
import scipy.io
import torch

from imitation import ImitationError, load_demos
from imitation.demos.keys import DemoKeys
from imitation.demos.readers import source
from imitation.demos.selection import open_demos
from tests.demo_files import CONTAINERS, LAYOUTS, d4rl, random_episodes, write_npy
from tests.support import imitate_in_subprocess

FILES = [name for name in CONTAINERS if name != "folder"]


def sample(container):
    write, layouts = CONTAINERS[container]
    write(Path("whole"), LAYOUTS[next(iter(layouts))](random_episodes(0)[:2]))
    return Path("whole").read_bytes()


def outcome(data):
    """The message, or None if the file is read."""
    Path("demos").write_bytes(data)
    try:
        open_demos(DemoKeys(path=Path("demos")))
    except ImitationError as error:
        assert "demos" in str(error) and len(str(error)) < 450 and "\n" not in str(error)
        return str(error)
    return None


@pytest.mark.parametrize("container", FILES)
def test_a_file_that_is_cut_short_is_refused(container):
    whole = sample(container)
    assert outcome(whole) is None
    for share in (0, 0.01, 0.33, 0.71, 0.95):
        assert outcome(whole[: int(share * len(whole))]), share


@pytest.mark.parametrize("container", FILES)
def test_a_corrupted_file_is_read_or_refused(container):
    whole, rng, refused = np.frombuffer(sample(container), np.uint8), np.random.default_rng(0), 0
    for _ in range(30):
        damaged, places = whole.copy(), rng.integers(len(whole), size=rng.integers(1, 20))
        damaged[places] = rng.choice([0, 255, *rng.integers(256, size=2)], len(places))
        refused += outcome(damaged.tobytes()) is not None
    assert refused


def test_a_damaged_parquet_footer_does_not_abort_the_process():
    """A column marked as required no longer matches its statistics. Found by fuzzing."""
    whole, optional, required = (
        sample("parquet"),
        b"\x25\x02\x18\x07rewards",
        b"\x25\x00\x18\x07rewards",
    )
    assert optional in whole
    Path("demos").write_bytes(whole.replace(optional, required))
    done = imitate_in_subprocess("check", "demos.path=demos")
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr


def test_a_damaged_matlab_file_is_refused():
    scipy.io.savemat("whole", {"log": d4rl(random_episodes(0))}, False, do_compression=True)
    whole = Path("whole").read_bytes()
    assert outcome(whole) is None and "damaged" in outcome(whole[:-9])
    for place in range(140, len(whole), 23):
        assert "damaged" in outcome(whole[:place] + b"oops" + whole[place + 4 :])


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("code-ran",)


@pytest.mark.parametrize(
    "container", ["pickle 0", "pickle 5", "npy", "joblib", "torch", "old torch"]
)
def test_no_code_runs_and_the_data_is_still_read(container):
    episodes = random_episodes(0)
    CONTAINERS[container][0](Path("demos"), d4rl(episodes) | {"extra": MakesAFolder()})
    assert len(load_demos("demos")) == len(episodes)
    assert not Path("code-ran").exists()


def test_no_module_is_imported():
    assert "this" not in sys.modules
    assert outcome(b"\x80\x02cthis\ns\n.") and "this" not in sys.modules


def doubled(times, container=list):
    tree = container([1.0, 2.0])
    for _ in range(times):
        tree = container([tree, tree])
    return tree


def zip_of_zeros(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("obs.npy", "w") as member,
    ):
        np.save(member, np.zeros((10**6, 4), np.float32))


def hdf5_with(fill):
    def write(path):
        with h5py.File(path, "w") as file:
            fill(file)

    return write


def cycle(file):
    file["loop"] = file


def many_paths(file):
    for _ in range(40):
        below = file.create_group("a")
        file["b"], file = below, below


def outside(file):
    file["obs"] = h5py.ExternalLink("other.h5", "obs")


def empty_rows(path):
    header = {"descr": "<f4", "fortran_order": False, "shape": (10**12, 0)}
    with zipfile.ZipFile(path, "w") as archive, archive.open("obs.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, header)


ZEROS = {"obs": np.zeros(4 * 10**6, np.float32)}
TOO_LARGE, TOO_DEEP = "demos.max_gigabytes", "nested more than"
BOMBS = {
    "npz": (zip_of_zeros, TOO_LARGE),
    "empty rows": (empty_rows, TOO_LARGE),
    "gzip": (lambda path: path.write_bytes(gzip.compress(bytes(16 * 10**6))), TOO_LARGE),
    "shared lists": (lambda path: path.write_bytes(pickle.dumps({"obs": doubled(50)})), TOO_LARGE),
    "shared lists in an array": (lambda path: write_npy(path, doubled(50)), TOO_LARGE),
    "stride 0": (
        lambda path: torch.save({"obs": torch.zeros(1).expand(10**6, 10**6)}, path),
        TOO_LARGE,
    ),
    "hdf5 shape": (
        hdf5_with(lambda f: f.create_dataset("obs", (10**7, 10**5), "f4", chunks=True)),
        TOO_LARGE,
    ),
    "hdf5 links": (hdf5_with(many_paths), TOO_LARGE),
    "hdf5 cycle": (hdf5_with(cycle), TOO_DEEP),
    "hdf5 outside": (hdf5_with(outside), "another file"),
    "parquet": (lambda path: pq.write_table(pa.table(ZEROS), path), TOO_LARGE),
    "arrow": (lambda path: pa.feather.write_feather(pa.table(ZEROS), path, "zstd"), TOO_LARGE),
    "matlab": (lambda path: scipy.io.savemat(path, ZEROS, False, do_compression=True), TOO_LARGE),
    "deep json": (lambda path: path.write_text("[" * 10**5 + "]" * 10**5), TOO_DEEP),
    "deep pickle": (lambda path: path.write_bytes(b"\x80\x02)" + b"\x85" * 10**5 + b"."), TOO_DEEP),
    "deep key": (lambda path: path.write_bytes(b"\x80\x02})" + b"\x85" * 10**5 + b"Ns."), TOO_DEEP),
    "memo index": (lambda path: path.write_bytes(b"\x80\x02Nr\xff\xff\xff\xff."), "no steps"),
    "long bytes": (
        lambda path: path.write_bytes(b"\x80\x05\x96" + bytes(5) + b"\1\0\0."),
        "damaged",
    ),
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_file_beyond_the_limits_is_refused(monkeypatch, bomb):
    monkeypatch.setattr(source, "ANY_FILE_MAY_HOLD", 1e6)  # So that the samples can be small.
    write, message = BOMBS[bomb]
    write(Path("bomb"))
    assert message in outcome(Path("bomb").read_bytes())


def test_the_limit_can_be_raised(monkeypatch):
    monkeypatch.setattr(source, "ANY_FILE_MAY_HOLD", 1e6)
    zip_of_zeros(Path("zeros"))
    assert len(load_demos("zeros", max_gigabytes=1)[0]) == 10**6


@pytest.mark.parametrize(
    ("container", "module", "extra"),
    [("hdf5", "h5py", "hdf5"), ("parquet", "pyarrow.parquet", "arrow")],
)
def test_a_missing_extra_is_named_with_its_command(monkeypatch, container, module, extra):
    sample(container)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImitationError, match=rf"pip install 'imitation-hydra\[{extra}\]'"):
        load_demos("whole")
