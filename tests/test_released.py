"""What was released keeps working: its names, and the files that it wrote."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import imitation
from imitation.data.storage import CHECKPOINT, POLICY, REWARD, Format
from imitation.demos.episodes import digest
from imitation.demos.selection import BUNDLED
from imitation.nets.stored import _KINDS
from tests.public_surface import public_surface
from tests.support import build, imitate, rows_of, summary_of, tiny

STORED = Path(__file__).parent / "stored"
RELEASES = sorted(path.parent for path in STORED.glob("*/expected.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def read(release, name):
    return json.loads((release / f"{name}.json").read_text())


def answers(path):
    """Of a stored policy or reward, to the same few steps of its own spaces."""
    is_policy = "policy" in path.name
    model = imitation.load_policy(path) if is_policy else imitation.load_reward(path)
    spaces, steps = (model if is_policy else model.function).spaces, np.arange(1, 5)[:, None]

    def values(codec):
        low, high = codec.low.clip(-1), codec.high.clip(None, 255)
        numbers = low + (high - low) * (steps * np.arange(1, len(low) + 1) % 7) / 6
        return numbers.astype(codec.dtype).reshape(-1, *codec.shape)

    states = values(spaces.observations)
    if is_policy:
        return model.act_on_batch(states).ravel().tolist()
    return model(states, values(spaces.actions), states[::-1].copy()).tolist()


def promised():
    return {name for path in STORED.glob("*/public.json") for name in read(path.parent, "public")}


def test_no_released_name_has_gone():
    assert promised() - set(public_surface()) == set()


def test_a_new_name_is_added_on_purpose():
    assert set(public_surface()) - promised() == set()


@each_release
def test_stored_policies_and_rewards_answer_as_they_did(release):
    for name, expected in read(release, "expected")["answers"].items():
        assert answers(release / name) == approx(expected, rel=1e-3, abs=1e-5), name


@pytest.mark.parametrize("path", sorted(STORED.glob("*/kinds/*.json")), ids=lambda path: path.stem)
def test_a_later_kind_answers_as_it_did(path):
    expected = json.loads(path.read_text())
    assert answers(path.with_suffix(".safetensors")) == approx(expected, rel=1e-3, abs=1e-5)


def test_every_kind_of_network_has_a_sample():
    stored = b"".join(path.read_bytes() for path in STORED.rglob("*.safetensors"))
    ours = [kind for kind, cls in _KINDS.items() if cls.__module__.startswith("imitation.")]
    assert [kind for kind in ours if kind.islower() and f'"{kind}\\"'.encode() not in stored] == []


@each_release
def test_stored_demonstrations_are_whole_and_bundled_ones_unchanged(release):
    """A run that used bundled demonstrations needs the same ones to resume."""
    expected = read(release, "expected")
    episodes = imitation.load_demos(release / "demos.npz")
    assert digest(episodes) == expected["digest"]
    assert episodes[0].rewards.sum() == approx(expected["return"])
    for name, known in expected["bundled"].items():
        assert digest(imitation.load_demos(BUNDLED / name)) == known


@each_release
def test_a_stored_run_is_evaluated_resumed_and_reported(release):
    run = shutil.copytree(release / "gail", Path("runs/gail"))
    before = rows_of(run)
    assert summary_of(run)["status"] == "interrupted"
    assert imitate("evaluate", f"run={run}") == imitate("train", f"resume={run}") == 0
    assert summary_of(run)["status"] == "finished" and rows_of(run)[: len(before)] == before
    assert "damaged" not in (run / "train.log").read_text()
    assert imitate("report", "runs=runs") == 0


@each_release
def test_a_new_run_has_the_summary_s_keys_and_the_metrics_of_a_stored_one(release):
    shutil.copy(release / "demos.npz", ".")
    summary = summary_of(release / "gail")
    assert imitate("train", *summary["overrides"], "hydra.run.dir=new") == 0
    assert set(summary) <= set(summary_of("new"))
    stored, new = (set().union(*rows_of(run)) for run in (release / "gail", "new"))
    assert stored <= new


def test_a_method_finds_the_attributes_that_the_manual_names():
    algorithm = build(*tiny("sac", "gail"))
    agent, model = algorithm.agent, algorithm.reward_model
    assert (agent.name, model.name) == ("sac", "gail")
    assert {type(agent.stream), type(model.stream)} == {imitation.Stream}
    assert model.context.policy is agent.policy and model.context.gamma == agent.gamma
    assert model.context.spaces.observations.size == 3 and model.context.spaces.actions.size == 1
    assert model.context.make_discriminator().features.size == 4
    assert callable(agent.average.update)
    distribution = agent.policy.distribution(model.demos.all().observations[:2])
    assert distribution.mode().shape == distribution.sample(agent.stream).shape == (2, 1)
    assert distribution.log_prob(distribution.mode()).shape == (2,)
    assert distribution.entropy(agent.stream).shape == (2,)


@pytest.mark.parametrize("kind", [POLICY, REWARD, CHECKPOINT], ids=lambda kind: kind.name)
def test_a_newer_file_is_refused(tmp_path, kind):
    Format(kind.name, kind.version + 1).save(tmp_path / "file", {})
    with pytest.raises(imitation.ImitationError, match="Upgrade imitation-hydra"):
        kind.load(tmp_path / "file")


def test_newer_runs_and_demonstrations_are_refused(capsys):
    run = shutil.copytree(RELEASES[-1] / "gail", Path("run"))
    (run / "summary.json").write_text(json.dumps(summary_of(run) | {"format_version": 99}))
    np.savez("new.npz", **{**np.load(RELEASES[-1] / "demos.npz"), "format_version": 99})
    for command in ("evaluate run=run", "train resume=run", "check demos.path=new.npz"):
        assert imitate(*command.split()) == 1
        assert "Upgrade imitation-hydra" in capsys.readouterr().err
