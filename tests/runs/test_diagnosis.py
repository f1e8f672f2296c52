"""Each rule fires on a run that is made to fail that way."""

import re
from dataclasses import dataclass

import pytest

from imitation import load_run
from imitation.config.composition import compose_config
from imitation.rewards import GAIL
from imitation.runs.diagnosis import diagnose
from imitation.runs.settings import by_key
from tests.support import imitate, summary_of


@dataclass(kw_only=True, eq=False)
class Scaled(GAIL):
    factor: float

    def unscaled_reward(self, transitions):
        return self.factor * super().unscaled_reward(transitions)


def scaled(factor):
    return [f"reward_model._target_={__name__}.Scaled", f"+reward_model.factor={factor}"]


SHORT = [
    *("env=pendulum", "env.num_envs=2", "reward_model=gail", "guidance=none", "keep=last"),
    *("schedule.evaluate_every=1e9", "schedule.final_episodes=5"),
]
FEW_UPDATES = ["agent.updates_per_step=0.02", "agent.round_steps=128"]
FAILURES = {
    "reward_flat": [*scaled(0), "steps=6000", *FEW_UPDATES],
    "reward_inverted": [*scaled(-1), "steps=6000", *FEW_UPDATES],
    # The entropy bonus drowns a reward of a thousandth of the usual size.
    "reward_ignored": [
        *(*scaled(0.001), "agent.standardize_rewards=false", "steps=10000"),
        *("agent.learn_temperature=false", "agent.updates_per_step=0.1", "agent.round_steps=128"),
    ],
    # The agent does not learn yet, and the discriminator is free to memorise one episode.
    "discriminator_won": [
        *("steps=3000", "agent.start_steps=2900", "demos.episodes=1"),
        *("discriminator.gradient_penalty=0", "reward_model.learning_rate=1e-2"),
        "reward_model.updates=16",
    ],
    "critic_diverged": [
        *("agent=ddpg", "steps=1200", "agent.critic_layer_norm=false", "agent.n_step=1"),
        *("agent.tau=1", "agent.critic_learning_rate=0.03", "agent.updates_per_step=1"),
    ],
    "entropy_collapsed": [
        *("steps=1500", "agent.temperature=1e-6", "agent.learn_temperature=false"),
        "agent.initial_log_std=-5",
    ],
    # A good clone is let loose on a reward that has learned next to nothing.
    "reward_exploited": [
        *("reward_model=trex", "reward_model.updates=1", "demos.bundled=pendulum"),
        *("demos.episodes=4", "guidance=bc", "guidance.cloning_weight=0", "guidance.demo_share=0"),
        *("steps=7200", "agent.start_steps=3200", "agent.updates_per_step=0.25"),
    ],
    # Nothing holds the clone while a new critic pulls at it.
    "worse_than_clone": [
        *("guidance=bc", "guidance.cloning_weight=0", "demos.episodes=10", "schedule.episodes=5"),
        *("steps=1000", "agent.actor_start_updates=0", "agent.average_rate=1"),
    ],
    "far_from_demonstrations": ["steps=1000"],
}


def codes(run="run"):
    return [failure["code"] for failure in summary_of(run)["diagnosis"]]


@pytest.mark.parametrize("code", FAILURES)
def test_the_last_lines_and_the_report_name_the_failure_and_an_override(capsys, code):
    overrides = by_key([*SHORT, *FAILURES[code]])
    assert imitate("train", *overrides.values(), "hydra.run.dir=run") == 0
    assert codes()[0] == code and set(codes()[1:]) <= {"worse_than_clone"}
    messages = [failure["message"] for failure in summary_of("run")["diagnosis"]]
    lines = capsys.readouterr().out.splitlines()
    assert lines[-len(messages) :] == messages
    warned = [line for line in lines if line.startswith("warning: The reward is")]
    assert len(warned) == (code in ("reward_flat", "reward_inverted"))
    advice = re.findall(r"[\w.]+=[\w.-]*\w", messages[0].partition("Try ")[2])
    assert advice and {*advice} & {*overrides.values()} <= {"reward_model=gail"}
    for override in advice:
        compose_config([*(overrides | by_key([override])).values()])


def test_the_report_repeats_it(pendulum_run, capsys):
    (failure, *_) = summary_of(pendulum_run)["diagnosis"]
    assert imitate("report", f"runs={pendulum_run}", "out=report") == 0
    assert failure["message"] in capsys.readouterr().out


def made_up(expert=1.0, agent=0.0, **summary):
    """The codes of a run whose reward always paid the two sides so."""
    facts = {"method": "mine", "reward_model": "mine", "agent": "sac", "env_steps": 1000}
    means = {"reward/expert_mean": expert, "reward/agent_mean": agent}
    rows = [means | {"reward/std": abs(expert - agent) / 2}] * 10
    return [failure["code"] for failure in diagnose(facts | summary, rows, {})]


def test_closeness_stands_in_for_a_missing_score():
    assert made_up(score=None, closeness=0.5, expert_closeness=0.9) == ["far_from_demonstrations"]
    assert made_up(score=None, closeness=0.5, expert_closeness=0.55) == []
    assert made_up(score=0.9, closeness=0.5, expert_closeness=0.9) == []
    assert made_up(score=None, closeness=0.1, expert_closeness=None) == []


def test_a_broken_reward_is_named_though_cloning_saved_the_run():
    assert made_up(agent=1, score=1.0) == ["reward_flat"]
    assert made_up(agent=2, score=1.0) == ["reward_inverted"]


def test_a_constant_env_and_an_agent_that_beats_its_demonstrations_are_no_faults():
    assert made_up(agent=1, score=1.0, reward_model="env") == made_up(agent=2, score=3.0) == []


def test_an_agent_that_stays_at_the_goal_may_earn_more_than_the_tries():
    assert made_up(agent=2, score=1.0, reward_model="goal") == []


def test_a_run_without_a_config_or_rows_is_still_diagnosed(pendulum_run):
    run = load_run(pendulum_run)
    assert diagnose(run.summary, run.metrics[-1:], {})[0]["code"] == "far_from_demonstrations"
