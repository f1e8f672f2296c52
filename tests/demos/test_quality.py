"""Which episodes of a file are imitated, and how."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from imitation import Episode, load_demos
from imitation.data.streams import Stream
from imitation.demos.native import save_demos
from imitation.demos.quality.returns import as_good_as, clearly_good
from imitation.demos.selection import BUNDLED
from imitation.runs.upgrade import upgraded
from tests.support import TINY, bits, build, imitate, scripted_episodes, summary_of, trained

GOOD = [episode.part(0, 200) for episode in load_demos(BUNDLED / "cartpole.npz")[:4]]
POOR = scripted_episodes("CartPole-v1", lambda _, seen: int(seen[2] > 0), 6)
MIXED = [*POOR[:3], *GOOD[:2], *POOR[3:]]
CARTPOLE = ["env=cartpole", "+env.kwargs.max_episode_steps=200", "demos.verify=false"]


def saved(episodes, labels=None, **changes):
    pairs = zip(episodes, labels or [None] * len(episodes), strict=True)
    save_demos(Path("a.npz"), [replace(each, quality=label, **changes) for each, label in pairs])
    return "demos.path=a.npz"


@pytest.fixture
def uses(capsys):
    """A letter an episode: imitated, avoided or left out."""

    def check(*overrides):
        capsys.readouterr()
        assert imitate("check", "format=json", "replay=0", *overrides) == 0
        return "".join(row["use"][0] for row in json.loads(capsys.readouterr().out)["by_episode"])

    return check


@pytest.mark.parametrize("env", [[], CARTPOLE])
def test_rewards_divide_a_mixture_and_no_file_of_one_quality(uses, env):
    assert uses(saved(MIXED), *env) == "aaaiiaaa"
    assert uses(saved(POOR), *env) == "iiiiii"
    assert uses(saved([*GOOD, *GOOD, POOR[0]]), *env) == "i" * 9
    assert uses(saved([GOOD[0], *(each.part(0, 40) for each in GOOD)]), *env) == "iiiii"


@pytest.mark.parametrize("name", ["pendulum", "mountaincar", "acrobot"])
def test_an_expert_whose_return_depends_on_its_start_is_imitated_whole(uses, name):
    assert {*uses(f"env={name}"), *uses(f"demos.path={BUNDLED / name}.npz")} == {"i"}


def division(*episodes, chance=None):
    """Each episode is its rewards and whether it terminated."""
    made = [Episode(x := np.array(r, float), None, x, x, ended) for r, ended in episodes]
    found = clearly_good(made, lambda: chance and np.array(chance), True)
    return None if found is None else found.astype(int).tolist()


def test_what_returns_do_and_do_not_show():
    flag = [([0] * (9 - n) + [1] * n, False) for n in (1, 1, 8, 8, 0, 0)]
    assert division(*flag) == [1, 1, 1, 1, 0, 0] and division(*flag[:4]) is None
    lucky = [([1] * n, True) for n in (10, 12, 14, 16, 18, 20, 55, 60)]
    assert division(*lucky) is None
    assert division(*lucky[:6], ([1] * 60, False)) == [0] * 6 + [1]
    late = [([1] * n, n < 100) for n in (10, 25, 40, 55, 70, 85, 99, 100, 100)]
    assert division(*late) == [0] * 7 + [1] * 2
    hovering, arriving = [([0.1, *[0.8] * 99], False)] * 2, [([0.1, 0.5, 1], True)] * 3
    assert division(*hovering, *arriving) is None
    costs = [([-cost] * 10, False) for cost in (1, 2, 3, 90, 100, 110)]
    assert division(*costs) is None
    assert division(*costs, chance=[-1100, -1000]) == [1, 1, 1, 0, 0, 0]
    assert division(*costs, chance=[-9100, -9000]) is None


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([1, 0, 1, 0], "iaia"),
        (["Success", "failure", "success", "FAILURE"], "iaia"),
        ([5, 1, 4, 2], "iaia"),
        ([5, 4, 4, 5], "iiii"),
        ([0, 0, 0, 0], "iiii"),
        ([None, 0, None, 0], "iaia"),
        (["Ann", "Bo", "Ann", "Bo"], "iiii"),
    ],
)
def test_labels_divide(uses, labels, expected):
    assert uses(saved(GOOD, labels)) == expected


def test_failures_that_linger_are_not_taken_for_as_good_as_a_success_that_was_stopped():
    def found(*lengths_and_rewards):
        made = [
            Episode(x := np.linspace(0, *each[::-1]), None, x, x, False)
            for each in lengths_and_rewards
        ]
        return as_good_as(made, np.arange(len(made)) == 0, lambda: None)

    assert found((50, 5), (55, 5), (200, 2)) is None
    assert found((50, 5), (55, 5), (200, 0.1)).tolist() == [True, True, False]


def test_labels_come_before_rewards(uses):
    assert uses(saved(MIXED, [1] * 8)) == "i" * 8
    assert uses(saved(GOOD, [1, None, None, None])) == "iiii"


@pytest.mark.parametrize("changes", [{}, {"rewards": None}, {"rewards": None, "actions": None}])
def test_one_good_episode_finds_its_like_among_the_unlabelled(uses, changes):
    labels = ["good", *[None] * 9]
    found = uses(saved([GOOD[0], *POOR, *GOOD[1:]], labels, **changes))
    assert found[:7] == "illllll" and found[7:].count("i") >= (2 if changes else 3)
    assert uses(saved([GOOD[0], *POOR], labels[:7], **changes)) == "illllll"


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ("demos.select=all", "iiiiiiii"),
        ("demos.select=best", "llliilll"),
        ("demos.select=ann", "iiiillll"),
        ("demos.select=[1,7] demos.drop_episodes=0", "illllli"),
        ("demos.episodes=1", "aaailaaa"),
        ("demos.avoid=0", "llliilll"),
        ("reward_model=trex", "iiiiiiii"),
    ],
)
def test_select(uses, overrides, expected):
    assert uses(saved(MIXED, ["Ann"] * 4 + ["Bo"] * 4), *overrides.split()) == expected


def test_select_takes_a_number_a_word_for_it_or_a_key_of_flags(uses):
    path = saved(GOOD, [1, 0, 0, 1])
    assert uses(path, "demos.select=0") == uses(path, "demos.select=failure") == "liil"
    np.savez("b.npz", **np.load("a.npz"), clean=[False, True, True, True])
    assert uses("demos.path=b.npz", "demos.select=clean") == "liii"


@pytest.mark.parametrize(
    ("select", "cause"),
    [
        ("[4]", "episodes 0 to 3"),
        ("[]", "no episode"),
        ("bets", "no episode's label"),
        ("best", "needs"),
    ],
)
def test_a_choice_that_cannot_be_made_is_refused(capsys, select, cause):
    assert imitate("check", saved(GOOD, rewards=None), f"demos.select={select}") == 1
    assert cause in capsys.readouterr().err


def test_check_lists_draws_and_converts(capsys):
    path = saved([*GOOD, POOR[0]], ["$ok$"] * 4 + ["bad"])
    assert imitate("check", path, "plot=a.svg", "out=all.npz") == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    first, *_, last = rows[
        rows.index(["episode", "length", "return", "unlike", "use", "label"]) + 1 :
    ][:5]
    assert first[:3] + first[4:] == ["0", "200", "200.0", "imitated", "$ok$"]
    assert last[4:] == ["avoided", "bad"] and float(last[3]) > 1.5 * float(first[3])
    assert "avoided (1)" in Path("a.svg").read_text() and len(load_demos("all.npz")) == 5
    assert imitate("check", path, "demos.select=bad", "out=some.npz") == 0
    assert [each.quality for each in load_demos("some.npz")] == ["bad"]


def clone(*overrides):
    small = ["policy.hidden_sizes=[32]", "agent.learning_rate=0.02", "compile=false"]
    return trained(
        "env=none", "agent.updates=150", "demos.held_out=0", *small, *overrides
    ).kept.policy


def constant(action, **fields):
    states = np.linspace(-1, 1, 41, dtype=np.float32)[:, None]
    return Episode(states[:-1], np.full((40, 1), action), None, states[1:], False, **fields)


@pytest.mark.parametrize("policy", [[], ["policy.history=2"]])
def test_a_clone_follows_the_weights(policy):
    save_demos(Path("a.npz"), [constant(0.5, weight=3), constant(-0.5), constant(9.5, weight=0)])
    assert clone("demos.path=a.npz", *policy).act([0.0]) == pytest.approx(0.25, abs=0.08)


def test_the_buffer_and_the_discriminator_draw_by_weight():
    save_demos(Path("a.npz"), [replace(GOOD[0], weight=9), GOOD[1]])
    algorithm = build(*CARTPOLE, *TINY["sac"], "reward_model=gail", "demos.path=a.npz")
    model = algorithm.reward_model
    batches = np.hstack([np.hstack(model._expert_batches()) for _ in range(5)])
    for rows in (batches, algorithm.demos.draw(2000, Stream(0, "test"))):
        assert np.mean(rows < 200) == pytest.approx(0.9, abs=0.03)


def test_a_clone_does_not_learn_what_made_a_person_take_over():
    steps = np.arange(40)
    erring = np.where((steps >= 15) & (steps < 30), -0.5, 0.5)[:, None]
    save_demos(Path("a.npz"), [replace(constant(0, interventions=steps >= 30), actions=erring)] * 2)
    assert clone("demos.path=a.npz").act([0.1]) > 0.3
    assert clone("demos.path=a.npz", "demos.reaction_steps=0").act([0.1]) < 0


def test_the_reaction_time_is_counted_in_the_env_s_steps():
    path = saved(GOOD[:1], interventions=np.arange(200) >= 100)
    dataset = build(*CARTPOLE, *TINY["sac"], path).task.dataset
    assert len(dataset.buffer) == len(dataset.pairs) == 200 - round(0.75 * 50)
    assert dataset.trajectories.lengths == [200]


def test_a_mixture_gives_the_bits_of_its_good_episodes_but_for_what_it_avoids():
    def run(*overrides):
        return trained(*CARTPOLE, *TINY["sac"], *overrides)

    alone = bits(run(saved(GOOD[:2])).agent.policy)
    assert bits(run(saved(MIXED), "demos.avoid=0").agent.policy) == alone
    by_rewards = bits(run(saved(MIXED)).agent.policy)
    by_labels = run(saved(MIXED, [0, 0, 0, 1, 1, 0, 0, 0], rewards=None))
    assert bits(by_labels.agent.policy) == by_rewards != alone


@pytest.mark.parametrize("side", [1.5, -1.5])
def test_the_reward_learns_to_be_low_on_what_only_the_poor_episodes_do(side):
    """They are far off to one side, where the agent never comes."""
    aside = np.float32([side, 0, 0, 0])
    moved = {name: getattr(GOOD[2], name) + aside for name in ("observations", "next_observations")}
    path = saved([*GOOD[:2], replace(GOOD[2], **moved)], [1, 1, 0])
    run = trained(*CARTPOLE, *TINY["sac"], "reward_model=gail", path)
    steps, rewards = run.demos.all(), []
    for shift in map(steps.observations.new_tensor, (aside, -aside)):
        shifted = replace(steps, observations=steps.observations + shift)
        rewards.append(run.reward_model.reward(shifted).mean())
    assert rewards[0] < 0.7 * rewards[1]


def test_a_run_says_what_it_chose_is_scored_by_it_and_resumes_only_with_it(capsys):
    labels = [0, 0, 0, 1, 1, 0, 0, 0]
    command = ["train", *CARTPOLE, *TINY["sac"], saved(MIXED, labels)]
    assert imitate(*command, "hydra.run.dir=run") == 0
    assert "imitates 2 of 8 episodes, by their labels: 3, 4." in capsys.readouterr().out
    assert (summary_of("run")["reference_return"], summary_of("run")["demos_episodes"]) == (200, 2)
    assert imitate("train", "resume=run", "steps=576", "demos.path=run/demos/a.npz") == 0
    saved(MIXED, [1, *labels[1:]])
    assert imitate("train", "resume=run", "steps=640", "demos.path=./a.npz") == 1
    assert "labels have changed" in capsys.readouterr().err


def test_an_older_run_goes_on_imitating_every_step():
    path = saved(MIXED, [0, 0, 0, 1, 1, 0, 0, 0])
    old = upgraded({"demos": {"fields": {"actions": None}}})["demos"]
    keys = [f"demos.select={old['select']}"]
    keys += [f"demos.fields.{name}={old['fields'][name]}" for name in ("quality", "interventions")]
    demos = build(*CARTPOLE, *TINY["bc"], path, *keys).demonstrations
    assert len(demos.episodes) == 8 and demos.choice_checksum is None


def test_a_clone_of_a_mixture_balances_and_one_of_all_falls():
    path = saved([GOOD[0], *POOR * 8, *GOOD[1:]], ["good"] + [None] * 51, rewards=None)
    lengths = {}
    for select in ("auto", "all"):
        policy = clone(path, f"demos.select={select}")
        played = scripted_episodes(
            "CartPole-v1", lambda _, seen, policy=policy: policy.act(seen), 5, max_episode_steps=200
        )
        lengths[select] = np.mean([*map(len, played)])
    assert lengths["auto"] > 190 and lengths["all"] < 150


def test_a_short_time_limit_divides_no_file():
    shown = build("env=pendulum", "+env.kwargs.max_episode_steps=20").demonstrations
    assert "mixed_quality" not in [finding.code for finding in shown.audit.findings]
