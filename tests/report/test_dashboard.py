import json
import subprocess

from imitation.report.dashboard import build_workspace
from tests.support import TINY, imitate, imitate_in_subprocess, rows_of, toy


def test_every_panel_shows_metrics_that_runs_log(pendulum_run):
    command = [
        *toy("Succeeds"),
        *TINY["ppo"],
        "reward_model=env",
        "++guidance.warm_start_updates=0",
    ]
    assert imitate("train", *command, "hydra.run.dir=ppo") == 0
    held_out = ["env=pendulum", *TINY["bc"], "demos.held_out=0.2"]
    assert imitate("train", *held_out, "hydra.run.dir=bc") == 0
    rows = [row for run in (pendulum_run, "ppo", "bc") for row in rows_of(run)]
    logged = {key for row in rows for key in row}
    # Private, but the only way to see what would be sent.
    spec = json.loads(
        build_workspace("me", "p", "n")._to_model().spec.model_dump_json(by_alias=True)
    )
    sections = spec["section"]["panelBankConfig"]["sections"]
    assert [section["name"] for section in sections] == [
        "Score",
        "Reward",
        "Discriminator health",
        "Agent",
        "Cloning",
        "Speed",
    ]
    for section in sections:
        axis = "updates" if section["name"] == "Cloning" else "env_steps"
        for panel in (panel["config"] for panel in section["panels"]):
            assert panel["xAxis"] == axis and panel["metrics"] and {*panel["metrics"]} <= logged
    cloning = sections[-2]["panels"][0]["config"]
    assert cloning["metrics"] == ["eval/held_out_loss"]
    assert len({row[cloning["xAxis"]] for row in rows if "eval/held_out_loss" in row}) > 1
    shown = {m for each in sections for panel in each["panels"] for m in panel["config"]["metrics"]}
    assert {
        "eval/closeness",
        "eval/success_rate",
        "reward/expert_mean",
        "reward/agent_mean",
    }.issubset(shown)
    assert "setting" in json.dumps(spec["section"]["runSets"][0]["grouping"])


def test_without_a_key_the_command_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.delenv("WANDB_API_KEY", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("NETRC", str(tmp_path / "absent"))
    done = imitate_in_subprocess("dashboard", "entity=me", stdin=subprocess.DEVNULL)
    assert done.returncode == 1 and "wandb login" in done.stderr and "Traceback" not in done.stderr
