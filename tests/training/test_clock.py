"""Runs that have only so many minutes, and envs whose steps are slow."""

import re
from types import SimpleNamespace

import numpy as np
import pytest

from imitation import load_policy
from imitation.data import pacing
from imitation.envs import Environment
from imitation.runs.folder import RunFolder
from imitation.task.allowance import Allowance
from imitation.training import running
from imitation.training.evaluation import RolloutWorker, random_actor
from tests.support import TINY, built, imitate, later_wins, summary_of


@pytest.fixture
def ticking(monkeypatch):
    """A clock that goes on by a tenth of a second at each look, whatever the machine does."""
    looks = iter(range(10**9))
    monkeypatch.setattr(pacing, "time", SimpleNamespace(perf_counter=lambda: next(looks) / 10))


def test_a_loop_is_annealed_by_its_updates_or_else_by_its_time(ticking):
    lines = []
    assert [*pacing.paced("fitting", 4)] == [0, 0.25, 0.5, 0.75]
    with pacing.telling(lines.append), pacing.within(100):
        shares = [*pacing.paced("fitting", 10**6, share=0.5)]
    assert shares == sorted(shares) and 0.99 < shares[-1] < 1 and len(shares) < 500
    assert len(lines) == 3 and re.fullmatch(r"fitting: 6% done, 0:00:4[6-9] left", lines[0])
    with pacing.within(-1):
        assert [*pacing.paced("fitting", 10)] == [0]


def test_what_two_minutes_at_twenty_steps_a_second_allow():
    short, plain = Allowance(2, 0.05, episode_steps=200), Allowance(None, 0, episode_steps=200)
    for allowance, counts in ((short, (1, 0, 2)), (plain, (20, 2, 30))):
        asked = allowance.random_episodes(20), allowance.interim_episodes(2)
        assert (*asked, allowance.final_episodes(30)) == counts
    assert short.steps == pytest.approx(2400, rel=0.01)
    assert Allowance(2, 0.05, 200, processes=4).final_episodes(30) == 8


@pytest.mark.parametrize(
    ("agent", "budget", "clock"),
    [("sac", "steps=10000000", "env_steps"), ("bc", "agent.updates=10000000", "updates")],
)
def test_minutes_end_a_run_as_a_finished_one_that_can_go_on(agent, budget, clock, monkeypatch):
    plain, looks = running.in_time, iter(range(10**9))
    monkeypatch.setattr(pacing, "time", SimpleNamespace(perf_counter=lambda: next(looks) * 5))
    monkeypatch.setattr(running, "in_time", lambda *given: (plain(*given)[0], 20_000))
    keys = later_wins("env=pendulum", *TINY[agent], budget, "minutes=9", "compile=false")
    assert imitate("train", *keys, "hydra.run.dir=run") == 0
    first = summary_of("run")
    assert first["status"] == "finished" and first["out_of_time"] and first["score"] is not None
    assert 0 < first[clock] < 100_000
    assert load_policy("run").act(np.zeros(3)).shape == (1,)
    assert imitate("report", "runs=run") == 0

    assert imitate("train", "resume=run") == 0 and summary_of("run") == first
    assert imitate("train", "resume=run", "minutes=9") == 0
    assert summary_of("run")[clock] > first[clock]


def test_a_slow_env_is_found_and_validates_sooner_and_less():
    slow = "env.wrappers=[{_target_:tests.toys.Slow,_partial_:true,seconds:0.02}]"
    quick, run = (built("env=cartpole", *keys).config for keys in ([], [slow]))
    assert (quick["step_seconds"], quick["selection"]["least_steps"]) == (0, 15_000)
    assert run["step_seconds"] >= 0.02 and run["selection"]["least_steps"] < 9000
    hurried = built("env=cartpole", "step_seconds=0.05", "minutes=5").config
    assert hurried["selection"]["episodes"] == 1 < quick["selection"]["episodes"]


def test_with_no_time_for_them_only_the_kept_policy_is_evaluated():
    keys = ["env=pendulum", *TINY["sac"], "step_seconds=1", "schedule.final_episodes=3"]
    assert imitate("train", *keys, "hydra.run.dir=run") == 0
    evaluated = [row for row in RunFolder("run").read_metrics() if "eval/score" in row]
    assert [row["eval/episodes"] for row in evaluated] == [3]


def test_other_processes_play_a_slow_env_s_episodes_as_this_one_would():
    def played(**keys):
        environment = Environment("CartPole-v1", **keys)
        worker = RolloutWorker(environment, seed=0, at_once=3)
        episodes = [*worker.play(random_actor(environment, 0), 5)]
        worker.close()
        return worker, [(each.observations.tolist(), each.outcome) for each in episodes]

    worker, episodes = played(processes=2, is_slow=True)
    assert episodes == played()[1]
    assert [env.worker.process.returncode for env in worker.envs] == [0, 0, 0]
    assert len({env.worker for env in worker.envs}) == 2


@pytest.mark.parametrize("key", ["minutes=0", "minutes=soon", "step_seconds=-1"])
def test_a_wrong_time_is_refused(key, capsys):
    assert imitate("train", "env=pendulum", key) != 0
    assert key.partition("=")[0] in capsys.readouterr().err
