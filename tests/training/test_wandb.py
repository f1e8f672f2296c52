import json
import os
import struct
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import pytest
import wandb
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from wandb.proto.wandb_internal_pb2 import Record

from tests.support import TINY, imitate, imitate_in_subprocess, rows_of, summary_of

BLOCK, FILE_HEADER, CHUNK_HEADER = 32768, 7, struct.Struct("<IHB")
WHOLE, LAST = 1, 4


def read_offline_run(job, part=0):
    """The records of wandb's log, which is cut into chunks that never cross a block."""
    path = sorted(Path(job).glob("wandb/offline-run-*/*.wandb"))[part]
    data, records, pending = path.read_bytes(), [], b""
    for start in range(0, len(data), BLOCK):
        block = data[start or FILE_HEADER : start + BLOCK]
        while len(block) >= CHUNK_HEADER.size:
            _, size, kind = CHUNK_HEADER.unpack_from(block)
            block = block[CHUNK_HEADER.size :]
            pending, block = pending + block[:size], block[size:]
            if kind in (WHOLE, LAST):
                records.append(Record.FromString(pending))
                pending = b""
    return lambda kind: [getattr(record, kind) for record in records if record.HasField(kind)]


def values(items):
    return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}


def test_a_sweep_without_a_key_gives_one_offline_run_a_job(tmp_path):
    environment = {k: v for k, v in os.environ.items() if k not in ("WANDB_MODE", "WANDB_API_KEY")}
    result = imitate_in_subprocess(
        *("train", "-m", "seed=0,1", "discriminator.spectral_norm=true,false", "logger=wandb"),
        *TINY["sac"],
        env=environment | {"HOME": str(tmp_path), "NETRC": str(tmp_path / "absent")},
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("no API key, so it logs offline") == 4

    settings, groups = {}, set()
    for job in (path.parent for path in tmp_path.glob("outputs/**/summary.json")):
        records = read_offline_run(job)
        run = records("run")[0]
        config = values(run.config.update)
        settings[run.run_id] = (config["seed"], config["discriminator.spectral_norm"])
        groups.add((run.run_group, config["discriminator.spectral_norm"]))
        assert "gail+proximity+bc" in run.display_name and config["method"] == "gail+proximity+bc"
        assert ("*", "env_steps") in {(m.glob_name, m.step_metric) for m in records("metric")}

        history = [values(record.item) for record in records("history")]
        for logged, local in zip(history, rows_of(job), strict=True):
            assert logged.items() >= local.items()
        summary = {k: v for record in records("summary") for k, v in values(record.update).items()}
        assert (summary["status"], summary["score"]) == ("finished", summary_of(job)["score"])
        files = {a.type: [entry.path for entry in a.manifest.contents] for a in records("artifact")}
        assert files == {"policy": ["policy.safetensors"], "reward": ["reward.safetensors"]}
    assert sorted(settings.values()) == [(0, False), (0, True), (1, False), (1, True)]
    assert len(groups) == len(dict(groups)) == 2


def test_an_outage_never_stops_training_and_a_resumed_run_keeps_its_id(tmp_path):
    wandb.teardown()
    wandb.setup()  # The job inherits this process's service, which it cannot stop.
    assert "WANDB_SERVICE" in os.environ
    # WANDB_BASE_URL is a closed port of this machine.
    online = os.environ | {"WANDB_MODE": "online", "WANDB_API_KEY": "0" * 40, "HOME": str(tmp_path)}
    overrides = ["env=pendulum", *TINY["sac"], "logger=wandb", "logger.timeout=3"]
    result = imitate_in_subprocess("train", *overrides, "hydra.run.dir=run", env=online)
    assert result.returncode == 0 and "cannot be reached, so it logs offline" in result.stdout
    assert len(read_offline_run("run")("history")) == len(rows_of("run"))

    result = imitate_in_subprocess(
        "train", "resume=run", "steps=768", env=os.environ | {"HOME": str(tmp_path)}
    )
    first, second = (read_offline_run("run", part) for part in (0, 1))
    assert first("run")[0].run_id == second("run")[0].run_id == summary_of("run")["id"]
    assert values(second("history")[0].item)["env_steps"] > 512


WITHIN_A_RUN = """
import sys, imitation, wandb
own = wandb.init(mode="offline")
imitation.train("pendulum", None, sys.argv[1:], out="run")
assert wandb.run is own
own.log({"afterwards": 1})
own.finish()
"""


@pytest.mark.parametrize("key", [{}, {"WANDB_API_KEY": "0" * 40}])
def test_going_offline_leaves_the_caller_s_own_run_open(tmp_path, key):
    environment = {k: v for k, v in os.environ.items() if k != "WANDB_API_KEY"}
    environment |= {"HOME": str(tmp_path), "NETRC": str(tmp_path / "absent"), **key}
    overrides = [*TINY["bc"], "logger=wandb", "logger.mode=online", "logger.timeout=2"]
    subprocess.run([sys.executable, "-c", WITHIN_A_RUN, *overrides], env=environment, check=True)
    assert values(read_offline_run(".")("history")[0].item)["afterwards"] == 1
    assert len(read_offline_run("run")("history")) == len(rows_of("run"))


def test_tensorboard_has_every_row_once_also_after_a_resume():
    assert (
        imitate("train", "env=pendulum", *TINY["sac"], "logger=tensorboard", "hydra.run.dir=run")
        == 0
    )
    assert imitate("train", "resume=run", "steps=768") == 0
    events = EventAccumulator("run/tensorboard").Reload().Scalars("agent/entropy")
    rows = [row for row in rows_of("run") if "agent/entropy" in row]
    assert {event.step for event in events} >= {row["env_steps"] for row in rows}
    assert len(events) == len({event.step for event in events}) and events[-1].step == 768


def test_wandb_s_own_offline_setting_is_obeyed(tmp_path):
    (tmp_path / "wandb").mkdir()
    (tmp_path / "wandb" / "settings").write_text("[default]\nmode = offline\n")
    environment = {k: v for k, v in os.environ.items() if k != "WANDB_MODE"}
    environment |= {"WANDB_API_KEY": "0" * 40, "HOME": str(tmp_path)}
    overrides = ["env=pendulum", *TINY["bc"], "logger=wandb", "logger.timeout=3"]
    result = imitate_in_subprocess("train", *overrides, "hydra.run.dir=run", env=environment)
    assert "cannot be reached" not in result.stdout and read_offline_run("run")("history")


def test_a_resumed_run_goes_on_from_its_last_step_and_logs_no_row_twice():
    with chdir(tempfile.mkdtemp(dir=".")):  # A child inherits this service, and its directory.
        wandb.setup().ensure_service()
    often = ["schedule.log_every=64", "schedule.checkpoint_every=256", "logger=wandb"]
    assert imitate("train", "env=pendulum", *TINY["sac"], *often, "hydra.run.dir=run") == 0
    Path("run/checkpoint.safetensors").unlink()  # As if it had been killed before that one.
    imitate_in_subprocess("train", "resume=run", "steps=768", check=True)
    parts = [read_offline_run("run", part) for part in (0, 1)]
    history = [values(record.item) for part in parts for record in part("history")]
    assert [row["_step"] for row in history] == list(range(len(history)))
    assert [row["env_steps"] for row in history] == [row["env_steps"] for row in rows_of("run")]
