"""Guidance from demonstrations that have no actions."""

from pathlib import Path

import numpy as np

from imitation.demos.native import save_demos
from tests.support import TINY, imitate, outcome, scripted_episodes, toy, trained

STATES_ALONE = ["demos.fields.actions=[]", *TINY["sac"]]


def test_inferred_actions_near_the_true_ones_and_are_cloned():
    shown = scripted_episodes("tests.toys:Approach-v0", lambda env, _: env.best(), 12)
    save_demos(Path("reach.npz"), shown)
    task = [*toy("Approach"), "demos.path=reach.npz", *STATES_ALONE, "keep=last", "steps=2000"]
    algorithm = trained(*task, "agent.updates_per_step=0.5", "agent.average_rate=1")
    states, true = (np.vstack([getattr(e, k) for e in shown]) for k in ("observations", "actions"))
    size = np.abs(true).mean()
    assert np.abs(algorithm.demos.all().actions.numpy() - true).mean() < 0.25 * size
    assert np.abs(algorithm.agent.policy.act_on_batch(states) - true).mean() < 0.5 * size
    assert algorithm.method == "gail+proximity+bc"


def test_such_a_run_resumes_with_its_labels():
    task = ["train", "env=pendulum", *STATES_ALONE, "agent.anneal_to=1"]
    assert imitate(*task, "steps=768", "hydra.run.dir=unbroken") == 0
    assert imitate(*task, "hydra.run.dir=broken") == 0
    assert imitate("train", "resume=broken", "steps=768") == 0
    assert outcome("broken")[0] == outcome("unbroken")[0]
