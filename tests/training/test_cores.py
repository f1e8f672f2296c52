"""`cores`: what a run shares out, and that nobody can tell from its results."""

import signal
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.envs.mujoco.hopper_v5 import HopperEnv
from gymnasium.wrappers import TransformReward

from imitation.config.composition import compose_config
from imitation.data import cores
from imitation.envs import Environment, pool
from imitation.envs.playing import reset_together, step_together
from imitation.envs.remote import Rack, RemoteEnv
from imitation.errors import ImitationError
from imitation.jobs import job
from imitation.jobs.build import build
from imitation.training.repeatability import repeatable
from tests.support import TINY, imitate, later_wins, outcome

HOPPER = Environment("Hopper-v5")


@pytest.fixture(autouse=True)
def _however_quick_the_env(monkeypatch):
    monkeypatch.setattr(pool, "LEAST_STEP", 0)


@pytest.fixture
def pools(monkeypatch):
    made = []
    monkeypatch.setattr(job, "Pool", lambda count: made.append(pool.Pool(count)) or made[-1])
    return made


def test_the_bits_are_the_same_with_any_cores_also_across_a_resume(pools):
    keys = later_wins("env=hopper", *TINY["sac"], "compile=true", "agent.anneal_to=1", "steps=512")
    assert imitate("train", *keys, "cores=1", "hydra.run.dir=one") == 0
    assert imitate("train", *keys, "cores=2", "hydra.run.dir=two") == 0
    assert outcome("one") == outcome("two")
    assert imitate("train", "resume=one", "steps=768", "cores=2") == 0
    assert imitate("train", "resume=two", "steps=768", "cores=1") == 0
    assert outcome("one") == outcome("two")
    assert [len(each.workers) for each in pools] == [0, 1, 1, 0]
    assert all(worker.process.poll() is not None for each in pools for worker in each.workers)
    assert "cores" not in Path("two/config.yaml").read_text()


@pytest.mark.parametrize(("batch_size", "threads"), [(1, 1), (7, 1), (7, 2)])
def test_halves_of_a_batch_of_pictures_give_its_gradient_and_the_same_bits_on_two_cores(
    batch_size, threads
):
    """One of these counts of threads is not the one with which a new thread begins."""

    @repeatable(threads)
    def gradients(cores, is_halved=True):
        keys = ["env=none", "policy=cnn", "demos.path=seen.npz", "bfloat16=false"]
        keys += [f"agent.batch_size={batch_size}"]
        with closing(run := build(compose_config(keys), pool=pool.Pool(cores)).algorithm):
            stage = run.agent.stage
            loss = stage.loss() if is_halved else stage._loss_on(stage.stream, *stage._batch())
            return loss, *torch.autograd.grad(
                loss, [*stage.policy.parameters()], materialize_grads=True
            )

    rng = np.random.default_rng(0)
    pictures = rng.integers(0, 256, (30, 16, 16, 3), np.uint8)
    np.savez("seen.npz", observations=pictures, actions=rng.normal(size=(30, 2)))
    torch.testing.assert_close(gradients(2), gradients(1), rtol=0, atol=0)
    torch.testing.assert_close(gradients(1), gradients(1, is_halved=False))


def places(environment):
    with closing(shared := pool.Pool(2)):
        shared.use_spare_cores(environment)
        return [isinstance(env, RemoteEnv) for env in shared.make(environment, range(3))]


def test_every_other_env_of_a_library_is_made_elsewhere():
    assert places(HOPPER) == [False, True, False]


@pytest.mark.parametrize(
    "environment",
    [
        Environment("tests.toys:Count-v0"),
        replace(HOPPER, function=lambda: gym.make("Hopper-v5")),
        replace(HOPPER, training_wrappers=[lambda env: env]),
        replace(HOPPER, training_wrappers=[partial(TransformReward, func=lambda reward: reward)]),
    ],
)
def test_an_env_with_a_user_s_code_stays_here(environment):
    assert not any(places(environment))


def test_an_env_that_this_process_has_changed_stays_here(monkeypatch):
    spec = replace(gym.spec("Hopper-v5"), kwargs={"healthy_z_range": (0.1, 9)})
    for name in ("Hopper-v5", "OnlyHere-v0"):
        with monkeypatch.context() as patch:
            patch.setitem(gym.registry, name, replace(spec, id=name))
            assert not any(places(Environment(name)))
    monkeypatch.setattr(HopperEnv, "control_cost", lambda self, action: 0)
    assert not any(places(HOPPER))


def test_a_module_that_is_not_there_is_explained_as_on_one_core(capsys):
    assert imitate("train", "env=gym", "env.id=absent:Mine-v0", "cores=2") == 1
    assert "Cannot make the env" in capsys.readouterr().err


def test_another_process_tells_only_what_is_read_and_invents_nothing():
    class Chatty(gym.Env):
        observation_space, own_return = gym.spaces.Dict(x=gym.spaces.Discrete(2)), 3.0

        def step(self, action):
            return (
                {"x": 1, "lock": object()},
                1.0,
                False,
                False,
                {"is_success": [1], "a": 2, "b": 3},
            )

    rack = Rack(log_info=["success", "a"])
    rack.envs[7] = Chatty()
    step = {"x": 1}, 1.0, False, False, {"is_success": True, "a": 2.0}
    assert rack.step({7: 0}) == {7: (step, 3.0)}


def test_closing_does_not_wait_for_a_process_that_hangs():
    with closing(shared := pool.Pool(2)):
        shared.use_spare_cores(HOPPER)
        _, there = shared.make(HOPPER, range(2))
        there.worker.ask("call", signal.pause)
        there.close()
    assert there.worker.process.returncode == -signal.SIGKILL


def test_an_error_here_leaves_no_stale_answer_there():
    with closing(shared := pool.Pool(2)):
        shared.use_spare_cores(HOPPER)
        here, there = games = [*map(HOPPER.game, shared.make(HOPPER, range(2)))]
        reset_together(games, [1, 2])
        with pytest.raises(ImitationError, match="in step"):
            step_together(games, [[0], [0, 0, 0]])
        reset_together(games, [3, 3])
        assert here.observation.tolist() == there.observation.tolist()


@pytest.mark.parametrize(
    ("machine", "allowed", "running", "taken"),
    [(2, 2, 0, 2), (2, 2, 1, 1), (2, 2, 9, 1), (64, 64, 0, 4), (64, 2, 60, 2), (8, 1, 0, 1)],
)
def test_auto_takes_only_idle_cores(monkeypatch, machine, allowed, running, taken):
    monkeypatch.setattr(cores.os, "cpu_count", lambda: machine)
    monkeypatch.setattr(cores, "allowed_cores", lambda: allowed)
    monkeypatch.setattr(cores, "_running_elsewhere", lambda: running)
    assert cores.free_cores() == taken


@pytest.mark.parametrize(
    ("launcher", "keys", "taken"), [("basic", [], 4), ("joblib", [], 1), ("joblib", ["cores=2"], 2)]
)
def test_a_parallel_sweep_gives_each_job_one_core(monkeypatch, pools, launcher, keys, taken):
    monkeypatch.setattr(job, "free_cores", lambda: 4)
    monkeypatch.setattr(pool, "LEAST_STEP", 1)
    keys = [*keys, *["hydra.launcher.n_jobs=1"] * (launcher == "joblib")]  # In this process.
    keys += ["env=pendulum", *TINY["sac"], f"hydra/launcher={launcher}"]
    assert imitate("train", "-m", *keys) == 0
    assert [each.cores for each in pools] == [taken]


@pytest.mark.parametrize("value", ["0", "many", "1.5"])
def test_a_wrong_number_is_refused(value, capsys):
    assert imitate("train", f"cores={value}") == 1
    assert "cores" in capsys.readouterr().err
