from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx

from imitation import load_demos, load_reward
from imitation.demos.native import save_demos
from imitation.demos.selection import BUNDLED
from imitation.monitoring.curve import draw_curve
from imitation.monitoring.reward_means import reward_means
from imitation.runs.measures import describe_briefly, describe_result
from tests.support import rows_of, summary_of, tiny, trained


def means(*overrides):
    algorithm = trained(*overrides)
    return reward_means(algorithm.reward_model, algorithm.replay, algorithm.task.dataset)


def test_sqil_pays_the_expert_one_and_the_agent_nothing():
    expected = {"reward/agent_mean": 0, "reward/expert_mean": 1, "reward/std": 0.5}
    assert means(*tiny("sac", "sqil")) == approx(expected)


def test_a_run_logs_what_its_saved_reward_pays(pendulum_run):
    reward, count = load_reward(pendulum_run), summary_of(pendulum_run)["demos_episodes"]
    episodes = load_demos(BUNDLED / "pendulum.npz")[:count]
    paid = np.hstack([reward(e.observations, e.actions, e.next_observations) for e in episodes])
    assert rows_of(pendulum_run)[-1]["reward/expert_mean"] == approx(paid.mean(), rel=0.02)


def test_rewards_that_a_file_lacks_give_no_mean():
    episodes = load_demos(BUNDLED / "pendulum.npz")
    save_demos(path := Path("bare.npz"), [type(e)(**vars(e) | {"rewards": None}) for e in episodes])
    assert set(means(*tiny("sac", "env"), f"demos.path={path}")) == {
        "reward/agent_mean",
        "reward/std",
    }


@pytest.mark.parametrize(
    ("episodes", "text"),
    [(5, "score 0.50 ± 0.10 over 5 episodes"), (1, "score 0.50 over 1 episode")],
)
def test_a_score_is_told_with_its_spread_and_its_episodes(episodes, text):
    result = {"score": 0.5, "score_std": 0.1, "return_mean": 50, "return_std": 10, "length_mean": 9}
    assert describe_briefly(result | {"episodes": episodes}) == text
    assert ("(return 50.0 ± 10.0," in describe_result(result | {"episodes": episodes})) == (
        episodes > 1
    )


def test_the_bar_shows_closeness_where_there_is_no_score():
    result = {"score": None, "return_mean": 0.0, "closeness": 0.5}
    assert describe_briefly(result) == "closeness 0.50, return 0.0"
    assert describe_briefly(result | {"score": 1.0}) == "score 1.00"


def test_the_spread_of_the_score_is_that_of_the_return(pendulum_run):
    summary = summary_of(pendulum_run)
    span = summary["reference_return"] - summary["random_return"]
    assert (summary["score_std"], summary["episodes"]) == (approx(summary["return_std"] / span), 2)


@pytest.mark.parametrize(("final", "place"), [({"episodes": 30}, 200), ({"kept_step": 100}, 100)])
def test_a_run_s_curve_has_a_band_and_keeps_the_final_result_apart(monkeypatch, final, place):
    figures = []
    monkeypatch.setattr(
        Figure, "savefig", lambda self, path, **_: figures.append(self) or path.touch()
    )
    shared = {"eval/score_std": 0.1, "eval/episodes": 2}
    rows = [{"env_steps": 100 * i, "eval/score": i / 2, **shared} for i in range(3)]
    rows[-1] |= {f"eval/{key}": value for key, value in final.items()}
    draw_curve(Path("curve.png"), rows, "")
    (axes,) = figures[0].axes
    curve, last = (line.get_xydata().tolist() for line in axes.lines[:2])
    assert (curve, last) == ([[0, 0], [100, 0.5]], [[place, 1]])
    assert axes.collections[0].get_paths()[0].get_extents().intervaly == approx([-0.1, 0.6])
    assert axes.get_legend_handles_labels()[1][0] == "evaluation, 2 episodes"


def test_a_narrow_range_of_losses_is_labelled_in_one_notation(monkeypatch):
    figures = []
    monkeypatch.setattr(
        Figure, "savefig", lambda self, path, **_: figures.append(self) or path.touch()
    )
    rows = [{"env_steps": i, "agent/cloning_loss": loss} for i, loss in enumerate([3e-3, 4e-4])]
    draw_curve(Path("curve.png"), rows, "")
    labels = {label.get_text() for label in figures[0].axes[0].get_yticklabels(which="both")}
    assert {"6e\N{MINUS SIGN}04", "1e\N{MINUS SIGN}03", "2e\N{MINUS SIGN}03"} <= labels
