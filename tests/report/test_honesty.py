"""A figure is what it says."""

import json
from pathlib import Path

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from pytest import approx

from imitation.data import lettering
from imitation.data.lettering import wrapped
from tests.report.made_up import found, table, write_run
from tests.report.test_comparing import figures, legend  # noqa: F401  (a fixture)
from tests.support import TINY, imitate, summary_of


def run_with(episode_return, random, reference, method, seed=0):
    score = None if reference is None else (episode_return - random) / (reference - random)
    result = {"return_mean": episode_return, "return_std": 70, "score": score}
    facts = {"random_return": random, "reference_return": reference, "method": method}
    folder = write_run(0, seed, **facts, last_score=score)
    summary = json.loads((folder / "summary.json").read_text())
    (folder / "summary.json").write_text(json.dumps(summary | result))
    rows = [{"env_steps": n, **{f"eval/{k}": v for k, v in result.items()}} for n in (0, 1000)]
    (folder / "metrics.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_a_task_has_one_reference_in_every_figure_and_table(figures, capsys):  # noqa: F811
    run_with(420, 20, 420, "airl")
    run_with(1820, 70, 3570, "gail")
    run_with(3570, 70, None, "env")
    assert imitate("report", "runs=sweep") == 0
    expected = {"airl": 0.1, "env": 1.0, "gail": 0.5}
    assert {row["setting"]: float(row["iqm"]) for row in table("scores")} == approx(expected)
    assert float(table("scores")[0]["episode_std"]) == approx(0.02)
    assert {r["setting"]: float(r["eval/score"]) for r in table("curves")} == approx(expected)
    poor = table("runs")[0]
    numbers = [float(poor[k]) for k in ("score", "last_score", "own_score", "reference_return")]
    assert numbers == approx([0.1, 0.1, 1, 3570])
    assert [(r["setting"], r["probability"]) for r in table("improvement")][-1] == ("gail", "1.0")
    heights = [line.get_ydata()[0] for line in figures["curves_steps"].axes[0].lines]
    assert heights == approx([1, *expected.values()])
    said = "score 0 is a return of 70 and score 1 a return of 3,570, that of the best"
    assert said in capsys.readouterr().out and said in Path("sweep/report/index.html").read_text()
    assert "returns of 70 and 3,570" in Path("sweep/report/scores.tex").read_text()

    assert imitate("report", "runs=sweep", "metric=return") == 0
    assert figures["curves_steps"].axes[0].lines[0].get_ydata() == [3570, 3570]


def test_every_kind_of_line_is_in_a_legend_and_every_setting_has_a_row(figures):  # noqa: F811
    write_run(0.5)
    write_run(0.7, method="sqil")
    path = write_run(0.3, method="airl", status="running") / "summary.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"score": None, "return_mean": None}))
    for metric in ([], ["metric=return"]):
        assert imitate("report", "runs=sweep", *metric) == 0
        assert [*legend(figures["curves_steps"])][-2:] == ["Expert", "Unfinished run"]
        assert [*legend(figures["scores"])] == ["One seed", "Expert"]
        assert [*legend(figures["improvement"])] == ["Neither is better"]
        assert table("scores")[0]["unfinished"] == "1"
        row = r"AIRL & \multicolumn{2}{c}{\scriptsize unfinished}"
        assert row in Path("sweep/report/scores.tex").read_text()


def test_a_run_that_is_cut_off_after_its_final_evaluation_counts(figures, capsys):  # noqa: F811
    assert imitate("train", "env=pendulum", *TINY["bc"], "hydra.run.dir=sweep/run") == 0
    whole = summary_of("sweep/run")
    cut = whole | {"status": "running", "score": None, "return_mean": None}
    Path("sweep/run/summary.json").write_text(json.dumps(cut))
    assert imitate("report", "runs=sweep") == 0
    assert [(row["seeds"], float(row["mean"])) for row in table("scores")] == [
        ("1", whole["score"])
    ]
    lines = Path("sweep/run/metrics.jsonl").read_text().splitlines(keepends=True)
    Path("sweep/run/metrics.jsonl").write_text("".join(lines[:-1]))
    assert imitate("report", "runs=sweep") == 0
    assert table("scores")[0]["unfinished"] == "1"
    assert "running or killed  20 updates" in capsys.readouterr().out


def test_a_diagnosis_counts_its_runs_and_names_their_seeds(figures, capsys):  # noqa: F811
    write_run(0.5)
    write_run(0.1, 7, diagnosis=[{"code": "flat", "message": "It is flat."}])
    assert imitate("report", "runs=sweep") == 0
    assert "1 of 2 (seed=7)  It is flat." in capsys.readouterr().out


def test_a_long_list_is_named_by_its_length():
    for dropped in (range(30), range(1, 31), range(9), range(2)):
        write_run(0.5, overrides=[f"demos.drop_episodes={[*dropped]}".replace(" ", "")])
    assert {group.setting[1] for group in found()[0]} == {
        *("drop_episodes=[0,1]", "drop_episodes=[9 values]"),
        *("drop_episodes=[30 values, list 1]", "drop_episodes=[30 values, list 2]"),
    }


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("metaworld/pick-place-v3, gail", ["metaworld/", "pick-place-v3,", "gail"]),
        ("on FetchPush-v4", ["on", "FetchPush-v4"]),
        ("InvertedDoublePendulum-v5", ["Invert…lum-v5"]),
    ],
)
def test_no_word_is_broken(text, lines):
    assert wrapped(text, 14).split("\n") == lines


def test_a_title_that_is_one_long_word_gets_smaller(figures):  # noqa: F811
    for env in ("InvertedDoublePendulum-v5", "A", "B", "C"):
        write_run(0.5, env=env)
    assert imitate("report", "runs=sweep") == 0
    for name in ("curves_steps", "scores"):
        title = figures[name].axes[3].title
        assert title.get_text() == "InvertedDoublePendulum-v5" and title.get_fontsize() < 8


def font_with(letters):
    pen, builder = TTGlyphPen(None), FontBuilder(1000, isTTF=True)
    pen.moveTo((0, 0)), pen.lineTo((500, 800)), pen.lineTo((900, 0)), pen.closePath()
    names, glyph = [".notdef", "letter"], pen.glyph()
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap(dict.fromkeys(map(ord, letters), "letter"))
    builder.setupGlyf(dict.fromkeys(names, glyph))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Made", "styleName": "Regular", "psName": "Made"})
    builder.setupOS2()
    builder.setupPost()
    builder.save("made.ttf")
    return str(Path("made.ttf").absolute())


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("has_font", [True, False])
def test_chinese_letters_are_never_boxes(monkeypatch, capsys, has_font):
    fonts = [font_with("模仿")] * has_font
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: fonts)
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])
    lettering._font_with.cache_clear()
    write_run(0.5, name="模仿", env="仿")
    assert imitate("report", "runs=sweep") == 0
    assert (b"Made" in Path("sweep/report/scores.pdf").read_bytes()) == has_font
    assert wrapped("模仿", 20) == ("模仿" if has_font else "(U+6A21)(U+4EFF)")
    assert ("Install one" in capsys.readouterr().out) != has_font
    lettering._font_with.cache_clear()
