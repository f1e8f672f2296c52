import pickle

import numpy as np
import pytest
import torch

from imitation.data.files import replacing
from imitation.data.storage import CHECKPOINT, POLICY, Format
from imitation.errors import ImitationError, NonFiniteError
from tests.support import bits


def test_nested_state_comes_back_bit_for_bit(tmp_path):
    state = {
        "weights": [torch.randn(3, 2).T, torch.tensor(0.1, dtype=torch.float64)],
        "flags": np.array([True, False]),
        "empty": np.zeros((0, 3)),
        "bounds": np.float32([-np.inf, 1]),
        "plain": {"huge": 2**127 + 1, "third": 1 / 3, "text": "é", "nothing": None},
    }
    CHECKPOINT.save(tmp_path / "file", state)
    loaded = CHECKPOINT.load(tmp_path / "file")
    assert bits(loaded) == bits(state)
    assert loaded["weights"][1].shape == ()


def test_a_newer_version_and_another_format_are_refused(tmp_path):
    Format("policy", POLICY.version + 1).save(tmp_path / "file", {})
    with pytest.raises(ImitationError, match="Upgrade"):
        POLICY.load(tmp_path / "file")
    with pytest.raises(ImitationError, match="holds a policy, not a checkpoint"):
        CHECKPOINT.load(tmp_path / "file")


def test_a_pickle_is_refused_without_being_run(tmp_path):
    class Touches:
        def __reduce__(self):
            return (tmp_path / "touched").touch, ()

    (tmp_path / "file").write_bytes(pickle.dumps(Touches()))
    with pytest.raises(ImitationError, match="damaged"):
        CHECKPOINT.load(tmp_path / "file")
    assert not (tmp_path / "touched").exists()


def test_diverged_weights_do_not_replace_a_good_file(tmp_path):
    CHECKPOINT.save(tmp_path / "file", {"actor": torch.ones(1)})
    with pytest.raises(NonFiniteError, match="actor"):
        CHECKPOINT.save(tmp_path / "file", {"actor": torch.tensor([np.nan])})
    assert CHECKPOINT.load(tmp_path / "file")["actor"] == 1


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(ImitationError, match="No space"), replacing(tmp_path / "file") as new:
        new.write_text("half")
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_stored_file_is_as_readable_as_any_other(tmp_path):
    (tmp_path / "other").touch()
    CHECKPOINT.save(tmp_path / "stored", {3: torch.ones(2)})
    assert (tmp_path / "stored").stat().st_mode == (tmp_path / "other").stat().st_mode
    assert [*CHECKPOINT.load(tmp_path / "stored")] == [3]
