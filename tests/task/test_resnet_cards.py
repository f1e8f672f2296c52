"""The cards are as timm 1.0 writes them."""

import json
from pathlib import Path

import pytest

from imitation import ImitationError
from imitation.data.resnet_cards import refuse_other_resnet
from tests.robot_files import lerobot_dataset
from tests.support import imitate
from tests.task.test_features import FILE, tiny_resnet

IMAGENET = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}


def with_card(architecture, pixels=IMAGENET, **more):
    card = {"architecture": architecture, "pretrained_cfg": pixels, **more}
    Path("config.json").write_text(json.dumps(card))
    return "model.safetensors"


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        (lambda: with_card("resnetblur50"), "is a resnetblur50"),
        (lambda: with_card("resnetaa50"), "is a resnetaa50"),
        (lambda: with_card("resnet34", {"mean": [0.5] * 3, "std": [0.5] * 3}), r"mean \[0.5"),
        (lambda: with_card("resnet18", model_args={"act_layer": "silu"}), "its own act_layer"),
        (lambda: "resnetblur18.safetensors", "named as a resnetblur18"),
        (lambda: "resnet34.ra4_e3600_r224_in1k/model.safetensors", "named as a resnet34.ra4"),
    ],
)
def test_a_resnet_that_timm_runs_in_another_way_is_refused(name, phrase):
    with pytest.raises(ImitationError, match=phrase):
        refuse_other_resnet(name())


def test_a_plain_resnet_passes():
    refuse_other_resnet("resnet18.safetensors")
    refuse_other_resnet(with_card("resnet50", model_args={"num_classes": 3}))
    refuse_other_resnet(with_card("wide_resnet50_2"))


def test_a_new_run_is_refused_and_one_that_has_begun_resumes(capsys):
    tiny_resnet()
    keys = [f"demos.path={lerobot_dataset(pictures='png')}", f"env.image_encoder={FILE}"]
    keys += ["env=none", "agent.updates=2"]
    assert imitate("train", *keys, "hydra.run.dir=old") == 0
    with_card("resnetblur18")
    assert imitate("train", *keys, "hydra.run.dir=new") == 1
    assert "is a resnetblur18" in capsys.readouterr().err
    assert imitate("train", "resume=old", "agent.updates=4") == 0
