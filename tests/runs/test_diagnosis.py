"""Each rule fires on a run that is made to fail that way."""

import pytest

from tests.support import imitate, summary_of

SHORT = [
    "env=pendulum",
    "schedule.evaluate_every=1e9",
    "schedule.final_episodes=5",
    "env.num_envs=2",
]
FAILURES = {
    # The agent does not learn yet, and the discriminator is free to memorise one episode.
    "discriminator_won": [
        *("guidance=none", "steps=3000", "agent.start_steps=2900", "demos.episodes=1"),
        *(
            "discriminator.gradient_penalty=0",
            "reward_model.learning_rate=1e-2",
            "reward_model.updates=16",
        ),
    ],
    "entropy_collapsed": [
        *("guidance=none", "steps=1500", "reward_model=constant"),
        *("agent.temperature=1e-6", "agent.initial_log_std=-5"),
    ],
    # A good clone is let loose on a reward that has learned next to nothing.
    "reward_exploited": [
        *(
            "reward_model=trex",
            "reward_model.updates=1",
            "demos.bundled=pendulum",
            "demos.episodes=4",
        ),
        *("guidance=bc", "guidance.cloning_weight=0", "guidance.demo_share=0"),
        *("steps=7200", "agent.start_steps=3200", "agent.updates_per_step=0.25"),
    ],
}


@pytest.mark.parametrize("code", FAILURES)
def test_the_last_lines_and_the_report_name_the_failure_and_an_override(capsys, code):
    assert imitate("train", *SHORT, *FAILURES[code], "hydra.run.dir=run") == 0
    (failure,) = summary_of("run")["diagnosis"]
    assert failure["code"] == code and "Try " in failure["message"]
    assert capsys.readouterr().out.splitlines()[-1] == failure["message"]
    assert imitate("report", "runs=run") == 0
    assert failure["message"] in capsys.readouterr().out


def test_a_run_that_is_only_too_short_gets_none(pendulum_run):
    assert summary_of(pendulum_run)["score"] < 0.8 and summary_of(pendulum_run)["diagnosis"] == []
