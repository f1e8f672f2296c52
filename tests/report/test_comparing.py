"""What a user chooses: which runs, which metric, and what they are called."""

from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_hex
from pytest import approx

from imitation import ImitationError, load_runs
from imitation.report.output import Output
from imitation.report.statistics import summarized
from imitation.runs.finding import listed
from tests.report.made_up import table, write_run
from tests.support import imitate

OUT = "outputs/report"


@pytest.fixture
def figures(monkeypatch):
    """By their names, in place of their files."""
    drawn = {}
    monkeypatch.setattr(Output, "figure", lambda _, name, figure: drawn.update({name: figure}))
    return drawn


def two_sweeps():
    for seed in range(3):
        write_run(0.5 + 0.1 * seed, seed, sweep="a", method="airl", closeness=0.3)
        write_run(0.8 + 0.1 * seed, seed, sweep="b,c", overrides=["agent.gamma=0.9"], closeness=0.7)
        write_run(0.1, seed, sweep="b,c", overrides=["agent.gamma=0.5"])


def report(yaml, *arguments):
    Path("paper.yaml").write_text(yaml)
    return imitate("report", "runs=[a,b,c]", "config=paper.yaml", *arguments)


def legend(figure):
    (box,) = figure.legends
    pairs = zip(box.get_texts(), box.legend_handles, strict=True)
    return {t.get_text().strip(): (to_hex(h.get_color()), h.get_marker()) for t, h in pairs}


def test_two_sweeps_become_one_table_in_the_user_s_words_and_order(figures):
    two_sweeps()
    yaml = "labels: {gail gamma=0.9: Ours, Hopper-v5: Hopper}\norder: [Ours, airl]\nstatistic: mean"
    assert report(yaml) == 0
    lines = Path(OUT, "scores.tex").read_text().splitlines()
    assert lines[2] == r"Method & \multicolumn{2}{c}{Hopper} \\"
    assert lines[4:7] == [
        r"Ours & $\mathbf{0.90}$ & {\scriptsize $\pm0.10$} \\",
        r"AIRL & $0.60$ & {\scriptsize $\pm0.10$} \\",
        r"GAIL, gamma = 0.5 & $0.10$ & {\scriptsize $\pm0.00$} \\",
    ]
    assert "3 seeds, 30 episodes each." in lines[-2]
    assert list(legend(figures["curves_steps"])) == ["Ours", "AIRL", "GAIL, gamma = 0.5", "Expert"]


def test_a_setting_looks_the_same_in_every_figure_and_report(figures):
    two_sweeps()
    order = "order: [gail gamma=0.5, airl, gail gamma=0.9]\n"
    assert report(order) == 0
    looks = legend(figures["curves_steps"])
    assert len({color for color, _ in looks.values()}) == len({m for _, m in looks.values()}) == 4
    assert legend(figures["profiles"]).items() <= legend(figures["curves_seconds"]).items()
    assert legend(figures["curves_seconds"]) == looks
    for name in ("scores", "improvement"):
        (axes,) = figures[name].axes
        rows = [label.get_text() for label in axes.get_yticklabels()]
        marked = [line for line in axes.lines if line.get_marker() not in ("None", "|")]
        assert len(marked) == len(rows)
        for line in marked:
            assert (line.get_color(), line.get_marker()) == looks[rows[int(line.get_ydata()[0])]]
    assert figures["curves_steps"].get_figwidth() == 3.25
    assert report(order + "without: {agent.gamma: 5e-1}") == 0
    assert set(fewer := legend(figures["curves_steps"]).items()) < set(looks.items())
    assert len(fewer) == 3


def test_the_final_evaluation_is_no_point_of_the_curve(figures):
    two_sweeps()
    assert report("only: {method: airl}") == 0
    (axes,) = figures["curves_steps"].axes
    (strip,) = axes.child_axes
    expert, curve = axes.lines
    assert list(expert.get_ydata()) == [1, 1] and curve.get_xydata() == approx(
        np.array([[0, 0], [500, 0.3]])
    )
    assert axes.get_xlabel() == "Env steps (2 episodes a point)"
    assert (
        strip.lines[1].get_ydata() == approx([0.6])
        and "30" in strip.get_xticklabels()[0].get_text()
    )


@pytest.mark.parametrize(
    ("metric", "means"),
    [
        ("eval/closeness", [0.3, 0.7]),
        ("agent/entropy", [-1.2, -0.2, -1.8]),
        ("return", [60, 10, 90]),
    ],
)
def test_any_logged_metric(figures, capsys, metric, means):
    two_sweeps()
    assert report("", f"metric={metric}") == 0
    assert [float(row["mean"]) for row in table("scores", OUT)] == approx(means)
    assert ("Runs without closeness" in capsys.readouterr().out) == (len(means) == 2)
    text = Path(OUT, "scores.tex").read_text()
    assert ("mathbf" in text, "Expert & $100" in text) == ("/e" not in metric, metric == "return")


def test_closeness_stands_in_for_a_missing_score(figures, capsys):
    for seed in range(3):
        write_run(0.5, seed, reference_return=None, closeness=0.6, expert_closeness=0.9)
    assert imitate("report", "runs=sweep") == 0
    assert [(row["metric"], float(row["iqm"])) for row in table("scores")] == [("closeness", 0.6)]
    assert "Expert & $0.90$" in Path("sweep/report/scores.tex").read_text()
    assert "has no score, so it shows closeness" in capsys.readouterr().out


def test_the_data_is_tidy(figures):
    two_sweeps()
    assert report("only: {seed: [0, 2]}") == 0
    runs, curves = table("runs", OUT), table("curves", OUT)
    assert [(row["agent.gamma"], row["seed"], row["score"]) for row in runs[1:4]] == [
        ("", "2", "0.7"),
        ("0.9", "0", "0.8"),
        ("0.5", "0", "0.1"),
    ]
    assert len(runs) == 6 and len(curves) == 18
    own = [row for row in curves if row["run"] == runs[2]["run"]]
    assert [(row["env_steps"], row["eval/score"]) for row in own][1] == ("500", "0.4")
    assert {row["setting"] for row in own} == {"gail gamma=0.9"}


def test_runs_that_share_no_task_are_shown(figures):
    write_run(0.5, env="Hopper-v5")
    write_run(0.7, env="Ant-v5", method="airl")
    assert imitate("report", "runs=sweep") == 0
    assert [axes.get_title() for axes in figures["scores"].axes] == ["Ant-v5", "Hopper-v5"]
    assert "AIRL & $0.70$ &  & -- &" in Path("sweep/report/scores.tex").read_text()


def test_results_against_a_key(figures):
    for seed in range(2):
        for count in (10, 1, 3):
            keys = {
                "overrides": [f"demos.episodes={count}"],
                "config": {"demos": {"episodes": count}},
            }
            write_run(count / 10 + seed, seed, **keys)
    assert imitate("report", "runs=sweep", "x=demos.episodes") == 0
    line = figures["versus"].axes[0].lines[-1]
    assert line.get_xydata() == approx(np.array([[1, 0.6], [3, 0.8], [10, 1.5]]))


def test_seeds_that_differ_in_a_path_can_be_pooled(figures):
    for seed in range(3):
        write_run(0.5, seed, overrides=[f"reward_model.path=run{seed}"], sweep="a")
    Path("paper.yaml").write_text("ignore: [reward_model.path]")
    assert imitate("report", "runs=a", "config=paper.yaml", f"out={OUT}") == 0
    assert [(row["setting"], row["seeds"]) for row in table("scores", OUT)] == [("gail", "3")]


@pytest.mark.parametrize(
    ("yaml", "phrase"),
    [
        ("lables: {}", "Did you mean labels?"),
        ("labels: [", "not valid YAML"),
        ("- a", "should hold keys"),
        ("width: 1e9", "width=1e9 is not valid"),
        ("metric: scor", "Did you mean score?"),
        ("only: {agent.gama: 1}", "Did you mean agent.gamma?"),
        ("only: {seed: 7}", "None of the 9 runs"),
        ("x: method", "Choose a key that is one"),
        ("labels: {gamma=0.9: '', gamma=0.5: ''}", "would both be called GAIL"),
    ],
)
def test_a_mistake_is_explained_before_anything_is_written(capsys, yaml, phrase):
    two_sweeps()
    assert report(yaml) == 1
    assert phrase in capsys.readouterr().err and not Path(OUT).exists()


def test_a_label_that_names_nothing_is_pointed_out(figures, capsys):
    two_sweeps()
    assert report("labels: {gial: GAIL, airl: no}\norder: [no]") == 0
    assert "is called: gial." in capsys.readouterr().out and "no" in legend(figures["profiles"])


def test_a_file_beside_a_report_of_1_0_is_not_taken_for_ours(figures, capsys):
    write_run(0.5)
    assert imitate("report", "runs=sweep") == imitate("report", "runs=sweep") == 0
    index = Path("sweep/report/index.html")
    index.write_text(index.read_text().partition("<!-- imitate")[0])
    assert imitate("report", "runs=sweep") == 1 and "runs.csv" in capsys.readouterr().err
    for name in ("runs.csv", "curves.csv"):
        index.with_name(name).unlink()
    assert imitate("report", "runs=sweep") == 0


def test_load_runs_takes_folders_sweeps_and_patterns():
    two_sweeps()
    runs = load_runs([Path("b,c/0"), "*/[01]"])
    assert [str(run.path.relative_to(Path.cwd())) for run in runs] == [
        "b,c/0",
        "a/0",
        "a/1",
        "b,c/1",
    ]
    assert runs[0].config["agent.gamma"] == "0.9" and len(load_runs("a")) == 3
    with pytest.raises(ImitationError, match="no runs under d"):
        load_runs(["a", "d"])
    assert listed("[b,c/0, 'a',b,c/*,d]") == ["b,c/0", "a", "b,c/*", "d"]


def test_the_mean_s_deviation_is_over_seeds_and_not_over_tasks():
    tasks = [np.array([0.0, 6.0, 3.0]), np.array([100.0, 108.0, 104.0])]
    assert summarized(tasks[:1], "mean") == approx((3, 0, 6))
    assert summarized(tasks, "mean") == approx((53.5, 51, 56))  # The root of 9 + 16, halved.
