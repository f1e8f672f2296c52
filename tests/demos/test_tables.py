"""Every spelling of a table gives the same digest."""

import re
from pathlib import Path

import numpy as np
import pytest

from imitation import ImitationError, load_demos
from imitation.demos.episodes import digest
from imitation.demos.readers import tables
from tests.demo_files import csv_text, flags, flat, lengths_of, random_episodes, scalar_columns

EPISODES = next(
    e for seed in range(99) if (e := random_episodes(seed, False))[0].observations.shape[1] > 10
)
TREE = {"episode": np.repeat(np.arange(len(EPISODES)), lengths_of(EPISODES))}
TREE |= flat(EPISODES, "obs", "action", "reward", done=flags(EPISODES))
TEXT = csv_text(TREE)
HEADER, *ROWS = TEXT.splitlines()


def lines(*parts):
    return "".join(f"{line}\n" for line in parts)


def with_header(header):
    return lines(header, *ROWS)


def decimal_commas(delimiter):
    return TEXT.replace(",", delimiter).replace(".", ",")


def vectors(brackets):
    cells = {key: np.array([brackets(row) for row in TREE[key]]) for key in ("obs", "action")}
    return csv_text(TREE | cells)


STEPS = np.concatenate([np.arange(len(episode)) for episode in EPISODES])
SHUFFLED = np.random.default_rng(0).permutation(len(STEPS))
SPELLINGS = {
    "commas and spaces": TEXT.replace(",", ", "),
    "semicolons": TEXT.replace(",", ";"),
    "semicolons, decimal commas": decimal_commas(";"),
    "tabs, decimal commas": decimal_commas("\t"),
    "spaces, decimal commas": decimal_commas(" "),
    "quoted decimal commas": csv_text(TREE, quoting=1).replace(".", ","),
    "tabs": TEXT.replace(",", "\t"),
    "aligned": lines(*("".join(f"{c:>16}" for c in row.split(",")) for row in [HEADER, *ROWS])),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.replace(",", "\t").encode("utf-16"),
    "windows title": lines("Démonstrations, réglage 2", TEXT).encode("cp1252"),
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "title": lines("Hopper run 3, 2026", "", "sep=,", ",,,", TEXT),
    "units": lines(HEADER, re.sub(r"[^,]+", "m", HEADER), *ROWS),
    "comments": lines("# " + HEADER, *ROWS[:3], "# 12 more follow", "", *ROWS[3:]),
    "joined files": lines(HEADER, *ROWS[:5], HEADER, *ROWS[5:]),
    "trailing delimiter": TEXT.replace("\n", ",\n"),
    "index": lines("," + HEADER, *(f"{i},{row}" for i, row in enumerate(ROWS))),
    "unnamed index": lines(HEADER, *(f'"{i}",{row}' for i, row in enumerate(ROWS))),
    "upper case": TEXT.upper(),
    "brackets": with_header(re.sub(r"_(\d+)", r"[\1]", HEADER)),
    "words": with_header(HEADER.replace("obs_", "State ").replace("episode", "Episode ID")),
    "column order": csv_text(dict(sorted(scalar_columns(TREE).items(), reverse=True))),
    "row order": csv_text({k: v[SHUFFLED] for k, v in (TREE | {"step": STEPS}).items()}),
    "named episodes": lines(HEADER, *(f"run {row}" for row in ROWS)),
    "a column of text": lines(HEADER + ",note", *(row + ',"a, b\nc"' for row in ROWS)),
    "totals": lines(TEXT, "Total" + ",7.5" * HEADER.count(",")),
    "any blank in a name": lines(HEADER, f"run\xa0{ROWS[0]}", *(f"run {row}" for row in ROWS[1:])),
    "full-width digits": TEXT.replace("0.", "\uff10\uff0e"),
    "minus signs": TEXT.replace(",-", ",\u2212"),
    "negatives in brackets": re.sub(r"(?<=,)-([\d.]+)(?=,)", r"(\1)", TEXT),
    "lists in cells": vectors(lambda row: str(row.tolist())),
    "arrays in cells": vectors(lambda row: np.array2string(row, precision=12)),
}


def read(text, **keys):
    Path("table").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_demos("table", **keys)


@pytest.mark.parametrize("chunk", [None, 300])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_digest_is_the_same(monkeypatch, spelling, chunk):
    if chunk:
        monkeypatch.setattr(tables, "SAMPLE", chunk)
        monkeypatch.setattr(tables, "CHUNK", chunk)
    assert digest(read(SPELLINGS[spelling])) == digest(EPISODES)


def test_a_row_with_no_action_holds_the_last_observation():
    episodes = read(
        lines("episode,obs,action,done", "0,1,5,0", "0,2,6,1", "0,3,,", "1,7,5,0", "1,8,,")
    )
    assert [e.next_observations.tolist() for e in episodes] == [[2, 3], [8]]
    assert [(len(e), e.terminated) for e in episodes] == [(2, True), (1, False)]


def test_files_of_one_field_with_any_header():
    Path("demos").mkdir()
    Path("demos/observations.csv").write_text(lines(",0,1", "0,1.5,2", "1,3.5,4"))
    Path("demos/actions.csv").write_text(lines("step,torque", "0,7", "1,8"))
    (episode,) = load_demos("demos")
    assert (episode.observations.tolist(), episode.actions.tolist()) == (
        [[1.5, 2], [3.5, 4]],
        [7, 8],
    )


@pytest.mark.parametrize("cell", ["1 234,5", "1\xa0234,5", "1\u202f234,5", "1'234,5", "1.234,5"])
def test_thousands_may_be_set_apart(cell):
    (episode,) = read(lines("obs;action", "0,5;1", f"{cell};0"))
    assert episode.observations.tolist() == [0.5, 1234.5]


def test_an_ambiguous_comma_names_its_line_and_the_override():
    text = lines("obs\taction", "7\t1", "1,234\t0")
    with pytest.raises(ImitationError, match=r"line 3.*1,234.*demos\.decimal=comma"):
        read(text)
    assert read(text, decimal="comma")[0].observations[1] == np.float32(1.234)
    assert read(text, decimal="point")[0].observations[1] == 1234


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lines(HEADER, *ROWS[:4], ROWS[4][:40]), r"line 6 has \d+ cells"),
        (lines(HEADER, *ROWS[:4], ROWS[4][:40], *ROWS[5:]), r"line 6 has \d+ cells"),
        (lines(HEADER, ROWS[0][:-30], *ROWS[1:]), r"line 2 has \d+ cells"),
        (lines("obs,action", "1,2", "oops,3"), "line 3 has 'oops' for a number in obs"),
        (lines("obs;action", "0.5;1", "0,25;1"), "line 3.*demos.decimal"),
        (lines("obs_0,obs_0,action", "1,2,3"), "2 columns named obs_0"),
        (lines("x,v,force", "1,2,3"), "among x, v, force.*demos.fields.observations"),
        (lines(HEADER), "no rows of numbers"),
        (lines("obs,action,\x1b[31m", "1,2,3").replace("obs", "p"), r"\\x1b"),
    ],
)
def test_a_faulty_table_is_explained(text, message):
    with pytest.raises(ImitationError, match=message):
        read(text)
