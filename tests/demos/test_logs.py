"""Logs of unusual shapes are read, or refused with keys that work."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from PIL import Image

from imitation import ImitationError, load_demos
from imitation.demos import reading


def write_picture(path, shade):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.full((16, 20, 3), shade, np.uint8)).save(path)


def write_lines(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.mark.parametrize("steps", [12, 3000])
@pytest.mark.parametrize("action", [(), (3,), (8,)])
def test_each_row_may_be_a_field(steps, action):
    rng = np.random.default_rng(0)
    states, actions = (rng.normal(size=(steps, *shape)).round(3) for shape in ((8,), action))
    with Path("rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([states, actions])
    (episode,) = load_demos("rows.csv")
    assert np.allclose(episode.observations, states) and np.allclose(episode.actions, actions)


def test_text_in_a_table_without_a_header_matters_only_if_it_is_asked_for():
    Path("log.csv").write_text("".join(f'calm,"[{n}, 1]",0.5,{n}.25\n' for n in range(9)))
    (episode,) = load_demos("log.csv", fields={"observations": "1:3", "actions": 4})
    assert (episode.observations[2].tolist(), episode.actions[2]) == ([2, 1], 2.25)
    with pytest.raises(ImitationError, match=r"among 1, 2, 3, 4\. "):
        load_demos("log.csv")
    with pytest.raises(ImitationError, match="line 1 has 'calm' for a number"):
        load_demos("log.csv", fields={"observations": "0:3"})


def test_a_refusal_offers_keys_that_work():
    Path("clips").mkdir()
    for name in ("skip", "wave"):
        write_lines(f"clips/{name}.json", [{"loop": "yes", "dt": 0.1, "poses": [[1, 2]] * 9}])
    grouped = {"sensors": {"q": np.ones((9, 2))}, "motors": {"tau": np.ones(9)}, "seed": 3}
    for data, keys in (("clips", "poses"), (grouped, "sensors/q, motors/tau")):
        with pytest.raises(ImitationError, match=rf"among {keys}\. .*likewise\.$"):
            load_demos(data)
        assert len(load_demos(data, fields={"observations": keys.split(", ")})[0]) == 9


@pytest.mark.parametrize("folder", ["IMG/", "", "/home/someone/drive/IMG/", "C:\\drive\\IMG\\"])
def test_pictures_that_a_table_names_are_a_camera(folder):
    for n in range(4):
        write_picture(f"drive/IMG/{n}.png", 10 * n)
    Path("drive/log.csv").write_text("".join(f"{folder}{n}.png,0.5,{n}.5\n" for n in range(4)))
    (episode,) = load_demos("drive/log.csv", fields={"observations": 0, "actions": 1})
    assert episode.observations[:, 0, 0, 0].tolist() == [0, 10, 20, 30]
    (episode,) = load_demos("drive", cameras=True, fields={"observations": 2, "actions": 1})
    assert episode.observations.dtype.names == ("0", "state")


def test_a_log_in_parts_is_one_drive():
    rows = [{"view": f"{n}.png", "turn": n / 10} for n in range(7)]
    for n in range(7):
        write_picture(f"drive/shots/{n}.png", n)
    write_lines("drive/catalog_0.catalog", rows[:4])
    write_lines("drive/catalog_1.catalog", rows[4:])
    write_lines("drive/index.json", [{"rows": 7}])
    with pytest.raises(ImitationError, match=r"among view, turn\. "):
        load_demos("drive")
    fields = {"observations": "view", "actions": "turn"}
    (episode,) = load_demos("drive", fields=fields)
    assert episode.observations[:, 0, 0, 0].tolist() == [*range(7)]
    Path("drive/shots/5.png").unlink()
    with pytest.raises(ImitationError, match=r"'5\.png' is not in the dataset's folder"):
        load_demos("drive", fields=fields)


@pytest.mark.parametrize("name", ["../other.png", "{}/other.png", "link.png"])
def test_no_picture_is_read_from_outside_the_dataset(name):
    write_picture("other.png", 1)
    Path("drive").mkdir()
    Path("drive/link.png").symlink_to(Path("other.png").resolve())
    write_lines("drive/log.jsonl", [{"obs": name.format(Path.cwd()), "action": 1}] * 3)
    with pytest.raises(ImitationError, match="is not in the dataset's folder"):
        load_demos("drive")


def test_our_own_failure_is_not_called_damage(monkeypatch):
    monkeypatch.setattr(reading, "cut", lambda *_: [][0])
    np.savez("sound.npz", obs=np.ones((3, 2)))
    with pytest.raises(ImitationError, match=r"layout is not understood \(IndexError"):
        load_demos("sound.npz")


def test_a_matlab_file_that_crashes_scipy_is_one_line():
    scipy.io.savemat("log.mat", {"obs": np.ones((9, 2))})
    whole, doubles = Path("log.mat").read_bytes(), b"\x09\0\0\0\x90\0\0\0"
    assert doubles in whole
    Path("log.mat").write_bytes(whole.replace(doubles, b"\xff\x7f" + doubles[2:]))
    with pytest.raises(ImitationError, match="it is damaged"):
        load_demos("log.mat")
