import csv
import html
import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml
from pytest import approx

from imitation.report.curves import arrange
from imitation.report.grouping import find_groups
from imitation.report.remarks import find_warnings
from imitation.report.runs import read_runs
from imitation.report.tables import Table
from tests.browser import assert_whole, program
from tests.support import TINY, imitate, imitate_without_torch, summary_of

NASTY = "=1+2 <script>&$x_1$ 100% #a|b \\q{ *c*"


def write_run(score, seed=0, env="Hopper-v5", overrides=(), config=None, **summary):
    """A run's three files, as training writes them."""
    folder = Path("sweep") / str(len(list(Path().glob("sweep/*"))))
    folder.mkdir(parents=True)
    method = summary.get("method", "gail")
    facts = {"id": "x", "name": f"{method}-sac-{env}", "method": method, "agent": "sac", "env": env}
    facts |= {"seed": seed, "overrides": [*overrides, f"seed={seed}"], "status": "finished"}
    facts |= {"score": score, "return_mean": 100 * score, "env_steps": 1000}
    facts |= {"random_return": 0, "reference_return": 100, "demos_digest": env, "demos_episodes": 1}
    (folder / "summary.json").write_text(json.dumps(facts | summary))
    given = dict(override.split("=", 1) for override in overrides)
    (folder / "config.yaml").write_text(yaml.safe_dump(config or given | {"seed": seed}))
    rows = [
        {
            "env_steps": 500 * i,
            "wall_seconds": i + seed,
            "eval/score": score * i / 2,
            "eval/return_mean": i,
        }
        for i in range(3)
    ]
    (folder / "metrics.jsonl").write_text(
        "".join(json.dumps(row) + "\n" for row in rows) + '{"env_st'
    )
    return folder


def found():
    runs = read_runs(Path("sweep"))
    return (groups := find_groups(runs)), " ".join(find_warnings(runs, groups))


def table(name):
    with Path(f"sweep/report/{name}.csv").open() as file:
        return list(csv.DictReader(file))


def test_a_real_sweep_becomes_tables_figures_and_a_page(capsys):
    sweep = ["-m", "env=pendulum", *TINY["sac"][:-1], "steps=128", "hydra.sweep.dir=sweep"]
    assert imitate("train", *sweep, "guidance=none,bc", "++guidance.batch_size=8", "seed=0,1") == 0
    assert imitate("train", *sweep, "agent.gamma=7") == 1
    capsys.readouterr()
    assert imitate("report", "runs=sweep") == 0
    printed, page = capsys.readouterr().out, Path("sweep/report/index.html").read_text()

    assert [(row["setting"], row["seeds"]) for row in table("scores")] == [
        ("gail", "2"),
        ("gail+bc", "2"),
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
        ({"reference_return": None}, "has no score"),
    ],
)
def test_what_makes_runs_incomparable_is_pointed_out(change, warning):
    for seed in range(3):
        write_run(0.5, seed)
    assert found()[1] == ""
    write_run(0.5, **{"seed": 3} | change)
    assert warning in found()[1]


def test_naming_a_default_makes_no_new_setting():
    write_run(0.5, 0, overrides=["agent.gamma=0.99"], config={"gamma": 0.99})
    write_run(0.5, 1, config={"gamma": 0.99})
    assert [len(group.runs) for group in found()[0]] == [2]


def test_many_settings_are_spread_over_panels():
    for index in range(16):
        write_run(0.5, overrides=[f"k{bit}={index >> bit & 1}" for bit in range(4)])
    panels = arrange(found()[0])
    assert [list(lines) for lines in panels.values()] == [
        ["k2=0 k3=0", "k2=0 k3=1", "k2=1 k3=0", "k2=1 k3=1"]
    ] * 4


def test_names_stay_text(tab):
    write_run(0.5, name=NASTY, overrides=[f"name={NASTY}"])
    write_run(0.4, name="_hidden")
    assert imitate("report", "runs=sweep") == 0
    files = {
        s: Path(f"sweep/report/{s}").read_text() for s in ("index.html", "scores.tex", "scores.md")
    }
    tab.goto(Path("sweep/report/index.html").absolute().as_uri())
    assert_whole(tab)
    assert NASTY in tab.inner_text("table") and tab.locator("script").count() == 0
    assert table("scores")[0]["setting"] == f"'{NASTY}: gail"
    assert r"\&\$x\_1\$ 100\% \#a\textbar{}b \textbackslash{}q\{" in files["scores.tex"]
    assert r"&lt;script&gt;&amp;\$x_1\$ 100% #a\|b \\q{ \*c\*" in files["scores.md"]


def test_a_negative_number_stays_a_number():
    numbers = Table(["Name", "Value"], [["-a", -0.5]])
    assert numbers.csv().endswith("'-a,-0.5\n") and "-a & $-$0.50" in numbers.latex()


def test_latex_compiles():
    body = Table(["Name"], [[NASTY], ["[a]"], ["~^"]]).latex()
    Path("a.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    subprocess.run(
        [program("pdflatex"), "-halt-on-error", "a.tex"], check=True, capture_output=True
    )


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
