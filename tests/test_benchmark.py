import json
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest
from benchmarks.jobs import Job, Result, run_all
from benchmarks.sections import SECTIONS
from benchmarks.sections.sooner import sooner_table
from benchmarks.tables import fill_in

from imitation import ImitationError
from imitation.demos.selection import BUNDLED
from tests.support import ROOT


def test_runs_are_compared_by_the_median_seconds_of_their_whole_processes():
    def setting(column, *seconds):
        summary = {"score": 1.0, "env_steps": 2000}
        results = [Result(summary, [], each, peak_megabytes=0, core_seconds=0) for each in seconds]
        return SimpleNamespace(row="hopper", column=column, results=lambda: results)

    table = sooner_table([setting("old", 30, 90, 10), setting("new", 12)])
    assert table.splitlines()[-1] == "| hopper: new | 1.00 | 2 | 12 | 2.50 |"


def test_finished_jobs_are_kept_failed_ones_retried_and_changed_ones_refused(tmp_path):
    script = "open('../calls', 'a').write('x'); open('summary.json', 'w').write('{}'); exit(%d)"
    good, bad = (Job(tmp_path / str(n), (sys.executable, "-c", script % n)) for n in (0, 1))
    assert run_all([good, bad], 2) == run_all([good, bad], 2) == [bad]
    assert (tmp_path / "calls").read_text() == "xxx"
    assert good.result().seconds > 0 and bad.result() is None
    with pytest.raises(ImitationError, match="other settings"):
        run_all([Job(good.folder, bad.command)], 1)


def test_a_job_waits_for_the_one_it_comes_after_and_fails_with_it(tmp_path):
    def job(name, script, after=None):
        return Job(tmp_path / name, (sys.executable, "-c", script), after=after)

    expert, broken = job("expert", "open('policy', 'w')"), job("broken", "exit(1)")
    imitator = job("imitator", "open('../expert/policy')", expert)
    stranded = job("stranded", "", broken)
    assert run_all([imitator, stranded, expert, broken], 2) == [broken, stranded]
    assert imitator.done and not stranded.folder.exists()


def test_tables_replace_only_what_is_between_their_marks(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("a\n<!-- main -->\nold\n<!-- /main -->\nb <!-- long --><!-- /long -->")
    fill_in(page, {"main": r"\1 new"})
    assert (
        page.read_text()
        == "a\n<!-- main -->\n\\1 new\n<!-- /main -->\nb <!-- long --><!-- /long -->"
    )


def test_each_table_of_the_results_is_a_section_and_has_rows():
    page = (ROOT / "docs" / "results.md").read_text()
    tables = dict(re.findall(r"<!-- (\w+) -->(.*?)<!-- /\1 -->", page, re.DOTALL))
    assert tables and tables.keys() <= SECTIONS.keys()
    assert [name for name, table in tables.items() if table.count("\n|") < 3] == []


def test_the_script_measures_a_folder_of_demonstrations(tmp_path):
    (tmp_path / "hopper.npz").write_bytes((BUNDLED / "hopper.npz").read_bytes())
    command = [sys.executable, ROOT / "scripts" / "benchmark.py", "--demos", ".", "--out", "out"]
    command += [
        "--only",
        "limit",
        "main",
        "--seeds",
        "1",
        "--set",
        "steps=600",
        "schedule.final_episodes=1",
    ]
    subprocess.run(command, check=True)
    summary = json.loads(
        (tmp_path / "out/runs/hopper/gail+proximity+bc/300/summary.json").read_text()
    )
    tables = (tmp_path / "out" / "results.md").read_text()
    assert f"| hopper | {summary['score']:.2f} |" in tables and "Bare steps a second" in tables
    assert (tmp_path / "out" / "curves.png").exists()
