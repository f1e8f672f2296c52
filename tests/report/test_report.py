import html
import re
import shlex
import subprocess
from itertools import product
from pathlib import Path

import pytest
from pytest import approx

from imitation.report.choices import Choices
from imitation.report.layout import Layout
from imitation.report.output import Output
from imitation.report.tables import Table
from tests.browser import assert_whole, program
from tests.report.made_up import NASTY, found, table, unsaved, write_run  # noqa: F401
from tests.support import TINY, imitate, imitate_without_torch, summary_of


def test_a_real_sweep_becomes_tables_figures_and_a_page(capsys):
    sweep = ["-m", "env=pendulum", *TINY["sac"][:-1], "steps=128", "hydra.sweep.dir=sweep"]
    assert imitate("train", *sweep, "guidance=none,bc", "++guidance.batch_size=8", "seed=0,1") == 0
    assert imitate("train", *sweep, "agent.gamma=7") == 1
    capsys.readouterr()
    assert imitate("report", "runs=sweep") == 0
    printed, page = capsys.readouterr().out, Path("sweep/report/index.html").read_text()

    assert [(row["setting"], row["seeds"]) for row in table("scores")] == [
        ("gail+proximity", "2"),
        ("gail+proximity+bc", "2"),
    ]
    own = [summary_of(run)["score"] for run in Path("sweep").glob("*guidance=none*")]
    assert float(table("scores")[0]["mean"]) == approx(sum(own) / 2)
    assert "agent.gamma=7 is not valid" in printed and "agent.gamma=7 is not valid" in page
    assert (
        "Too few seeds" in printed and page.count('src="data:image/png') == page.count("src=") == 5
    )
    for name in ("curves_steps", "curves_seconds", "scores", "profiles", "improvement"):
        assert Path(f"sweep/report/{name}.pdf").read_bytes().startswith(b"%PDF")
        assert Path(f"sweep/report/{name}.png").read_bytes().startswith(b"\x89PNG")

    _, *again = shlex.split(html.unescape(re.search("<pre>(.*?)</pre>", page)[1]))
    assert imitate(*again, "hydra.sweep.dir=sweep") == 0
    assert "\n2 skipped" in capsys.readouterr().out


@pytest.mark.usefixtures("unsaved")
def test_settings_are_compared_across_tasks():
    for env, base in (("Hopper-v5", 0.0), ("Ant-v5", 0.4)):
        for seed in range(3):
            path = f"demos.path={env}.npz"
            write_run(base + 0.1 * seed + 0.15, seed, env, [path, "agent.gamma=0.9"])
            write_run(base + 0.1 * seed, seed, env, [path, "agent.gamma=0.5"])
    assert found()[1] == "" and imitate("report", "runs=sweep") == 0
    overall = [row for row in table("scores") if row["task"] == "all tasks"]
    assert [row["setting"] for row in overall] == ["gail gamma=0.9", "gail gamma=0.5"]
    assert float(overall[1]["iqm"]) == approx((0.1 + 0.2 + 0.4 + 0.5) / 4)
    assert float(table("improvement")[0]["probability"]) == approx(8 / 9)


@pytest.mark.usefixtures("unsaved")
def test_unfinished_and_damaged_runs_are_named_and_left_out_of_the_scores(capsys):
    write_run(0.5)
    write_run(0.1, 1, status="running")
    write_run(0.2, 2, status="failed", error="The critic loss is not finite.")
    (write_run(0.3, 3) / "summary.json").write_text("{")
    assert imitate("report", "runs=sweep") == 0
    printed = capsys.readouterr().out
    assert all(word in printed for word in ("running or killed", "not finite", "unreadable"))
    assert [(row["seeds"], row["unfinished"], row["mean"]) for row in table("scores")] == [
        ("1", "2", "0.5")
    ]


@pytest.mark.usefixtures("unsaved")
def test_a_sweep_that_has_only_begun():
    write_run(0.1, status="running", return_mean=None)
    assert imitate("report", "runs=sweep") == 0 and table("scores")[0]["seeds"] == "0"


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ({"demos_digest": "other"}, "differ in their demonstrations"),
        ({"demos_episodes": 5}, "differ in their demonstrations"),
        ({"env_steps": 2000}, "differ in their budget"),
        ({"seed": 0}, "more than once"),
        ({"config": {"tau": 1}}, "same overrides differ in tau"),
    ],
)
def test_what_makes_runs_incomparable_is_pointed_out(change, warning):
    for seed in range(3):
        write_run(0.5, seed)
    assert found()[1] == ""
    write_run(0.5, **{"seed": 3} | change)
    assert warning in found()[1]


def test_runs_that_stop_by_themselves_have_no_budget_to_differ_in():
    for seed in range(3):
        write_run(0.5, seed, config={"steps": None}, env_steps=1000 * (1 + seed))
    assert found()[1] == ""


def test_naming_a_default_makes_no_new_setting():
    write_run(0.5, 0, overrides=["agent.gamma=0.99"], config={"gamma": 0.99})
    write_run(0.5, 1, config={"gamma": 0.99})
    assert [len(group.runs) for group in found()[0]] == [2]


def test_many_settings_are_spread_over_panels():
    for index in range(16):
        write_run(0.5, overrides=[f"k{bit}={index >> bit & 1}" for bit in range(4)])
    groups = found()[0]
    layout = Layout.of(groups, groups, Choices())
    assert layout.titles(panels := layout.panels(groups))[1] == "k0 = 0, k1 = 1"
    assert [len(lines) for lines in panels.values()] == [4] * 4
    assert list(layout.legend(panels)) == [f"k2 = {a}, k3 = {b}" for a in "01" for b in "01"]


def test_names_stay_text(tab):
    write_run(0.5, name=NASTY, overrides=[f"name={NASTY}"])
    write_run(0.4, name="_hidden")
    assert imitate("report", "runs=sweep") == 0
    files = {
        s: Path(f"sweep/report/{s}").read_text() for s in ("index.html", "scores.tex", "scores.md")
    }
    tab.goto(Path("sweep/report/index.html").absolute().as_uri())
    assert_whole(tab)
    assert NASTY in tab.inner_text("table >> nth=0") and tab.locator("script").count() == 0
    assert table("scores")[0]["setting"] == f"'{NASTY}: gail"
    assert r"\&\$x\_1\$ 100\% \#a\textbar{}b \textbackslash{}q\{" in files["scores.tex"]
    assert r"&lt;script&gt;&amp;\$x_1\$ 100% #a\|b \\q{ \*c\*" in files["scores.md"]


def test_a_negative_number_stays_a_number():
    numbers = Table(["Name", "Value"], [["-a", -0.5]])
    assert numbers.csv().endswith("'-a,-0.5\n") and "-a & $-$0.50" in numbers.latex()


@pytest.mark.parametrize("statistic", ["iqm", "mean"])
def test_the_tables_compile_and_fit_a_page(statistic, monkeypatch):
    monkeypatch.setattr(Output, "draw", lambda *_: None)
    for seed, env in product(range(3), ("Hopper-v5", "a_b & c")):
        for place, name in enumerate([NASTY[:15], NASTY[15:], "[a] ~^ --", "é \u03b3 ± 字 ą"]):
            write_run(seed / 10 - place, seed, env, name=name)
    assert imitate("report", "runs=sweep", f"statistic={statistic}") == 0
    Path("a.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}"
        r"\sbox0{\input{sweep/report/scores}}\typeout{width=\the\wd0}\usebox0\par"
        r"\input{sweep/report/improvement}\end{document}"
    )
    command = [program("pdflatex"), "-halt-on-error", "a.tex"]
    log = subprocess.run(command, check=True, capture_output=True).stdout
    assert float(re.search(rb"width=([\d.]+)pt", log)[1]) < 72.27 * 6.75


def test_an_empty_folder_is_explained_without_torch():
    assert "no runs under" in imitate_without_torch("report", "runs=.").stderr


def test_what_skews_a_comparison_across_tasks_is_pointed_out():
    write_run(0.9, env="Hopper-v5", overrides=["lr=0.001", "tau=1"], config={"lr": 0.001, "tau": 1})
    write_run(0.9, env="Hopper-v5", overrides=["lr=0.1", "tau=1"], config={"lr": 0.1, "tau": 1})
    write_run(0.1, env="Ant-v5", overrides=["lr=1e-3", "tau=2"], config={"lr": 0.001, "tau": 2})
    groups, warnings = found()
    assert [group.label for group in groups] == ["gail lr=0.001", "gail lr=0.001", "gail lr=0.1"]
    assert (
        "no comparison: gail lr=0.1 on Hopper-v5." in warnings and "its tasks in tau." in warnings
    )


def test_configs_that_differ_only_far_into_a_value_get_different_labels():
    for ending in "ab":
        write_run(0.5, config={"path": "x" * 50 + ending})
    assert [group.label for group in found()[0]] == ["gail (config 1)", "gail (config 2)"]
