"""Policies with a history, chunks, many modes or a recurrent state, and their fine-tuning."""

from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch

import imitation
from imitation.demos.native import save_demos
from imitation.envs import Environment
from imitation.training import NestedAlgorithm
from imitation.training.evaluation import RolloutWorker
from tests.support import (
    TINY,
    TINY_CHOICE,
    bits,
    build,
    case,
    imitate,
    outcome,
    rows_of,
    scripted_episodes,
    summary_of,
    toy,
    trained,
)

POLICIES = {
    "chunks": ["policy.history=3", "policy.chunk=4"],
    "ensemble": ["policy=gmm", "policy.chunk=4", "policy.ensemble=0.1"],
    "gmm": ["policy=gmm"],
    "rnn": ["policy=rnn", "policy.recurrent_size=8"],
    "flow": ["policy=flow", "policy.chunk=4", "policy.sampling_steps=2"],
    "everything": [
        *("policy=diffusion", "policy.chunk=4", "policy.sampling_steps=2"),
        *("policy.recurrent_size=8", "policy.recurrent_steps=4"),
    ],
}
SAMPLING = ("ensemble", "gmm", "flow", "everything")
SHORT = ["env=pendulum", "+env.kwargs.max_episode_steps=20", "demos.episodes=2"]
STATES = imitation.load_demos(imitation.demos.selection.BUNDLED / "pendulum.npz")[0].observations


def shown(name, count=40, **kwargs):
    env = f"tests.toys:{name}-v0"
    save_demos(Path("shown.npz"), scripted_episodes(env, lambda e, _: e.best(), count, **kwargs))
    return [*toy(name, **kwargs), "demos.path=shown.npz"]


def played(task, *overrides, updates):
    cloning = ["agent=bc", f"agent.updates={updates}", "agent.batch_size=64", "compile=false"]
    cloning += ["agent.refit=false"]  # No held-out loss is read here, so a twin would only cost.
    algorithm = trained(
        *task, *cloning, "agent.learning_rate=3e-3", "policy.hidden_sizes=[64,64]", *overrides
    )
    return list(RolloutWorker(algorithm.environment, 0).play(algorithm.agent.final_policy, 50))


def success(episodes):
    return np.mean([episode.outcome.success for episode in episodes])


@pytest.mark.parametrize(
    ("name", "seed"), [*(("gmm", seed) for seed in range(4)), ("flow", 0), ("diffusion", 0)]
)
def test_a_policy_with_many_modes_passes_the_obstacle_on_both_sides(name, seed):
    chosen = f"policy={name}", f"seed={seed}", "compile=true"
    episodes = played(shown("Obstacle"), *chosen, updates=3000)
    assert success(episodes) >= 0.9
    assert 0.2 < np.mean([episode.observations[-1, 0] > 0 for episode in episodes]) < 0.8


def test_regression_runs_into_it():
    assert success(played(shown("Obstacle"), "policy.chunk=16", "compile=true", updates=3000)) < 0.1


@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize(
    ("override", "remembers"),
    [("policy=rnn", True), ("policy.history=4", True), ("policy=mlp", False)],
)
def test_only_a_policy_with_memory_names_the_cue(override, remembers, discrete):
    rate = success(played(shown("Cue", discrete=discrete), override, updates=100))
    assert rate == 1 if remembers else rate < 0.7


@pytest.fixture(scope="module")
def clones(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clones")
    for name, overrides in POLICIES.items():
        arguments = [*SHORT, *TINY["bc"], *overrides, "demos.held_out=0.5"]
        assert imitate("train", *arguments, f"hydra.run.dir={folder / name}") == 0
    return folder


def actions_after_reset(policy, seed):
    policy.reset(seed)
    return np.hstack([policy.act(state) for state in STATES[:9]])


@pytest.mark.parametrize("name", POLICIES)
def test_a_loaded_policy_repeats_after_a_reset_with_the_same_seed(clones, name):
    policy = imitation.load_policy(clones / name)
    first, again, other = (actions_after_reset(policy, seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert np.array_equal(first, other) == (name in ("chunks", "rnn"))
    assert np.isfinite(summary_of(clones / name)["held_out_loss"])


@pytest.mark.parametrize("name", POLICIES)
def test_an_episode_is_the_same_whichever_others_are_played_beside_it(clones, name):
    policy, env = (
        imitation.load_policy(clones / name),
        Environment("Pendulum-v1", kwargs={"max_episode_steps": 9}),
    )
    (alone,), (*_, third) = (
        RolloutWorker(env, 0).play(policy, 1, skip=2),
        RolloutWorker(env, 0).play(policy, 3),
    )
    np.testing.assert_allclose(alone.actions, third.actions, atol=1e-4)


@pytest.mark.parametrize("name", ["chunks", "rnn", "everything"])
@torch.no_grad()
def test_acting_step_by_step_predicts_what_cloning_trains(clones, name):
    policy, states = imitation.load_policy(clones / name), torch.from_numpy(STATES[:9])
    window, noise = policy.window, torch.ones(9, policy.noise_size)
    padded = torch.cat([states[:1].expand(window.history - 1, -1), states])
    chunks = policy.predict(policy.summaries(padded[None])[0], states, noise)
    memory = torch.zeros(1, policy.memory_size)
    for step in range(9):
        action, memory = policy.step(states[step, None], memory, noise[:1])
        ahead = step % window.interval
        torch.testing.assert_close(action[0], chunks[step - ahead, ahead], atol=1e-4, rtol=0)


def test_another_number_of_episodes_needs_a_reset(clones):
    (policy := imitation.load_policy(clones / "rnn")).act(STATES[0])
    with pytest.raises(imitation.ImitationError, match="reset"):
        policy.act_on_batch(STATES[:2])
    policy.reset()
    assert policy.act_on_batch(STATES[:2]).shape == (2, 1)


@pytest.mark.parametrize(
    ("name", "file"),
    [
        case(name, file, quick=(name, file) in [("everything", "p.onnx"), ("ensemble", "p.pt2")])
        for name in POLICIES
        for file in ("p.onnx", "p.pt2")
    ],
)
def test_an_exported_policy_has_its_memory_and_noise_as_inputs(clones, name, file):
    assert_export_agrees(clones / name, file)


@torch.no_grad()
def assert_export_agrees(run, file):
    assert imitate("export", f"run={run}", f"out={file}") == 0
    policy, generator = imitation.load_policy(run), torch.Generator().manual_seed(0)
    session = onnxruntime.InferenceSession(file) if "onnx" in file else None
    program = None if session else torch.export.load(file).module()
    ours = theirs = torch.zeros(3, policy.memory_size)
    for states in torch.from_numpy(STATES[:15]).split(3):
        noise = torch.randn(3, policy.noise_size, generator=generator)
        inputs = {"observations": states, "memory": theirs, "noise": noise}
        inputs = {key: value for key, value in inputs.items() if value.numel()}
        if session:
            outputs = session.run(None, {key: value.numpy() for key, value in inputs.items()})
        else:
            outputs = program(*inputs.values())
        actions, *memory = outputs if isinstance(outputs, list | tuple) else [outputs]
        theirs = torch.as_tensor(memory[0]) if memory else theirs
        expected, ours = policy.step(states, ours, noise)
        np.testing.assert_allclose(actions, 2 * expected, atol=1e-4)


def interrupted_and_resumed(monkeypatch, *arguments):
    plain_round, rounds = NestedAlgorithm.round, iter(range(99))

    def round(algorithm):
        if next(rounds) == 11:
            raise KeyboardInterrupt
        plain_round(algorithm)

    assert imitate("train", *arguments, "hydra.run.dir=unbroken") == 0
    with monkeypatch.context() as patch:
        patch.setattr(NestedAlgorithm, "round", round)
        assert imitate("train", *arguments, "hydra.run.dir=broken") != 0
    assert imitate("train", "resume=broken") == 0


@pytest.mark.parametrize("name", [case(name, quick=name == "everything") for name in POLICIES])
def test_cloning_resumes_exactly(name, monkeypatch):
    interrupted_and_resumed(monkeypatch, *SHORT, *TINY["bc"], *POLICIES[name])
    assert bits(imitation.load_policy("broken")) == bits(imitation.load_policy("unbroken"))
    assert rows_of("broken", timed=False) == rows_of("unbroken", timed=False)


RESIDUAL = [
    *SHORT,
    "agent=sac",
    *(each for each in TINY["sac"][:-1] if not each.startswith("policy.")),
]


@pytest.mark.parametrize("name", [case(name, quick=name == "everything") for name in SAMPLING])
def test_choice_leaves_the_clone_as_it_is_resumes_exactly_and_is_exported(
    clones, name, monkeypatch
):
    choice = [each for each in TINY_CHOICE[:-1] if not each.startswith("policy")]
    interrupted_and_resumed(monkeypatch, *SHORT, *choice, f"init={clones / name}", "keep=last")
    assert outcome("broken") == outcome("unbroken")
    assert bits(imitation.load_policy("broken").base) == bits(imitation.load_policy(clones / name))
    for file in ("p.onnx", "p.pt2"):
        assert_export_agrees("broken", file)


@pytest.mark.parametrize("name", [case(name, quick=name == "everything") for name in POLICIES])
def test_a_residual_leaves_the_clone_as_it_is_and_resumes_exactly(clones, name, monkeypatch):
    interrupted_and_resumed(monkeypatch, *RESIDUAL, f"init={clones / name}", "demos.held_out=0.5")
    assert outcome("broken") == outcome("unbroken")
    assert summary_of("broken")["method"] == "gail+proximity+bc+residual"
    base, clone = imitation.load_policy("broken").base, imitation.load_policy(clones / name)
    assert name == "chunks" or bits(base) == bits(clone)  # SAC gives an MLP outputs for its noise.
    np.testing.assert_allclose(*(actions_after_reset(p, 3) for p in (base, clone)), atol=1e-6)


def test_a_residual_begins_with_the_clones_own_actions_and_can_be_continued(clones):
    clone = actions_after_reset(imitation.load_policy(clones / "flow"), 3)
    arguments = [*RESIDUAL, "keep=last", "agent.average_rate=1"]
    assert imitate("train", *arguments, f"init={clones / 'flow'}", "hydra.run.dir=first") == 0
    assert imitate("train", *arguments, "init=first", "hydra.run.dir=second") == 0
    start, end, second_start = (
        actions_after_reset(imitation.load_policy(path), 3)
        for path in ("first/snapshots/0.safetensors", "first", "second/snapshots/0.safetensors")
    )
    assert np.array_equal(start, clone) and np.array_equal(end, second_start)
    assert not np.array_equal(start, end)


@pytest.mark.parametrize(
    ("reward", "improves"), [("success", True), ("constant reward_model.value=0", False)]
)
def test_a_residual_mends_a_clone_that_falls_short(reward, improves):
    """The demonstrator swerves too little. The control is never paid, even for a success."""
    episodes = scripted_episodes("tests.toys:Obstacle-v0", lambda env, _: 0.6 * abs(env.best()), 9)
    save_demos(Path("short.npz"), episodes)
    task = [*toy("Obstacle"), "demos.path=short.npz", "policy=rnn", "policy.recurrent_size=8"]
    task += [
        "guidance.warm_start_updates=100",
        "guidance.cloning_weight=0",
        "guidance.demo_share=0",
    ]
    task += ["agent.residual_scale=2", "agent.average_rate=0.1", "agent.start_steps=200"]
    # A learned temperature would fall until the control follows its critic's noise, either way.
    task += ["agent.learn_temperature=false", *f"reward_model={reward}".split()]
    algorithm = trained(*task, "steps=8000", "keep=last", "compile=true")
    policy, player = algorithm.agent.final_policy, RolloutWorker(algorithm.environment, 0)
    assert success(player.play(policy.base, 5)) == 0
    assert success(player.play(policy, 5)) == improves


@pytest.mark.parametrize("init", [False, True])
def test_cameras_beside_numbers_are_cloned_and_fine_tuned(init):
    save_demos(
        Path("seen.npz"), scripted_episodes("tests.toys:Cameras-v0", lambda e, _: e.best(), 3)
    )
    task = [*toy("Cameras"), "demos.path=seen.npz", "policy=flow", "policy.sampling_steps=2"]
    assert imitate("train", *task, *TINY["bc"], "hydra.run.dir=clone") == 0
    start = ["init=clone"] if init else TINY["sac"][-1:]
    arguments = [*task, *TINY["sac"][:-1], *start, "agent=sac", "steps=128", "discriminator=cnn"]
    assert imitate("train", *arguments, "hydra.run.dir=run") == 0
    assert len(imitation.load_policy("run").correction.encoder.towers) == 2


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        (["env=pendulum", "policy=flow", "agent=ppo"], "agent=bc"),
        (["env=cartpole", "policy=gmm", "agent=bc"], "continuous actions"),
        (["env=cartpole", "policy.history=2"], "continuous actions"),
        (["env=pendulum", "policy=rnn", "guidance=none"], "init=RUN"),
        (["env=pendulum", "policy=rnn", "reward_model=airl"], "distribution"),
    ],
    ids=str,
)
def test_what_cannot_work_is_refused(overrides, words):
    with pytest.raises(imitation.ImitationError, match=words):
        build(*overrides)


def test_a_policy_with_memory_can_be_recorded(clones):
    assert imitate("record", f"run={clones / 'flow'}", "episodes=2", "noise=0.5", "out=d.npz") == 0
    assert [len(episode) for episode in imitation.load_demos("d.npz")] == [20, 20]
