"""Files that other people published, if they lie beside the checkout."""

import json

import pytest
from pytest import approx

from tests.support import SUITE, imitate

PUBLIC = SUITE.parent / "public"
pytestmark = pytest.mark.skipif(not PUBLIC.exists(), reason="needs other people's demonstrations")

TIMEOUT, BOUNDS = "timeout_flagged_terminal", "actions_out_of_bounds"
NORMALISED = "observations_out_of_range"  # The Reacher tensors have cosines of -2.6.
REACHER = "env=gym env.id=Reacher-v4"
HUMAN = "env=mountaincar demos.fields.observations=0:2 demos.fields.actions=2"
CASES = [
    ("berkeley-cs285/expert_data_Hopper-v4.pkl", "env=hopper", 2, 2000, 3717.5, [TIMEOUT, BOUNDS]),
    (
        "berkeley-cs285/expert_data_Walker2d-v4.pkl",
        "env=walker2d",
        2,
        2000,
        5383.3,
        [TIMEOUT, BOUNDS],
    ),
    ("stable-baselines/expert_cartpole.npz", "env=cartpole", 100, 49527, 495.3, []),
    ("chai-imitation/cartpole_rollouts.npz", "env=cartpole", 57, 26964, 473.1, [TIMEOUT]),
    ("chai-imitation/cartpole_rollouts.pkl", "env=cartpole", 57, 26964, 473.1, [TIMEOUT]),
    ("opolo/hopper_with_time_column.npz", "env=hopper", 10, 10000, 3589.8, ["shape_mismatch"]),
    (
        "opolo/hopper_with_time_column.npz",
        "env=hopper demos.drop_columns=[11]",
        10,
        10000,
        3589.8,
        [],
    ),
    (
        "adversarial-imitation-learning/hopper_sac.npz",
        "env=hopper",
        12,
        11000,
        None,
        ["discontinuity", TIMEOUT],
    ),
    ("cs294/Hopper-v2.pkl", "env=hopper", 10, 10000, None, ["no_boundaries", BOUNDS]),
    ("cs294/Hopper-v2.pkl", "env=hopper demos.episode_length=1000", 10, 10000, None, [BOUNDS]),
    ("a2c-ppo-acktr-gail/trajs_reacher.pt", REACHER, 53, 2650, -4.2, [NORMALISED]),
    ("a2c-ppo-acktr-gail/trajs_reacher.h5", REACHER, 53, 2650, -3.9, []),
    ("guided-data-augmentation/5k.hdf5", "", 10, 5000, 240.1, [TIMEOUT]),
    ("gail-ppo-tf/trajectory", "env=cartpole", 20, 3997, None, ["no_boundaries"]),
    ("gail-ppo-tf/trajectory", "env=cartpole demos.split_at_jumps=true", 20, 3997, None, []),
    ("lets-do-irl/mountaincar_human.npy", HUMAN, 20, 2600, None, ["actions_shifted"]),
    (
        "rl-gail-imitation/mountaincar_normalised.pkl",
        "env=mountaincar",
        10,
        500,
        -50.0,
        [NORMALISED],
    ),
    ("g1-policy-train", "", 3, 1215, None, []),
    ("pusht/pusht_cchi_v7_replay.zarr.zip", "", 206, 25650, None, []),
    ("../suite/hopper.npz", "env=hopper", 5, 5000, 3655.8, []),
    ("../suite/walker2d.npz", "env=walker2d", 5, 5000, 4492.8, []),
    ("../suite/halfcheetah.npz", "env=halfcheetah", 5, 5000, 9354.1, []),
    ("../suite/ant.npz", "env=ant", 5, 5000, 5015.1, []),
]


@pytest.mark.filterwarnings("ignore:.*out of date")
@pytest.mark.parametrize(("name", "overrides", "episodes", "steps", "mean", "codes"), CASES)
def test_counts_returns_and_findings(capsys, name, overrides, episodes, steps, mean, codes):
    options = ["format=json", "replay=1", *overrides.split()]
    status = imitate("check", f"demos.path={PUBLIC / name}", *options)
    report = json.loads(capsys.readouterr().out)
    assert (report["episodes"], report["steps"]) == (episodes, steps)
    assert report["return_mean"] == (mean and approx(mean, abs=0.05))
    assert [f["code"] for f in report["findings"] if f["severity"] != "info"] == codes
    assert status == bool({"shape_mismatch", NORMALISED} & set(codes))
