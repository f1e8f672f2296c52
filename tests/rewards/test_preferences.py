import shutil
import signal
from io import BytesIO
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest
import torch
from PIL import Image, ImageSequence
from pytest import approx

import imitation
from imitation.data.storage import ANSWER
from imitation.data.streams import Stream
from imitation.envs import Environment
from imitation.rewards.asking.clips import Scene, film
from imitation.rewards.asking.page import Page
from imitation.rewards.asking.teachers import simulated_choices
from imitation.rewards.preferences import preference_loss
from tests.browser import assert_whole
from tests.resuming import resumed_exactly
from tests.support import bits, build, finish, imitate, summary_of, tiny, trained

FEW = ["questions=6", "questions_at_once=3", "ask_every=128", "segment_steps=10", "updates=2"]


def asking(*keys, env="pendulum"):
    chosen = dict(key.split("=") for key in (*FEW, *keys))
    return [*tiny("sac", "preferences", env), *(f"reward_model.{k}={v}" for k, v in chosen.items())]


def saved(run):
    return [ANSWER.load(path) for path in sorted(Path(run, "answers").glob("0*"))]


@pytest.mark.parametrize(
    ("label", "error_rate", "loss"),
    [(1, 0, 0.126928), (0.5, 0, 1.126928), (0, 0, 2.126928), (1, 0.1, -np.log(0.842717))],
)
def test_the_loss(label, error_rate, loss):
    left, right, labels = torch.tensor([[3.0], [1], [label]])
    assert preference_loss(left, right, labels, error_rate) == approx(loss, abs=1e-5)


@pytest.mark.parametrize(
    ("temperature", "mistakes", "share"), [(0, 0, 1), (0, 0.1, 0.9), (1, 0, 0.880797)]
)
def test_the_simulated_teachers_noise(temperature, mistakes, share):
    choices = simulated_choices(np.tile([3.0, 1], (9000, 1)), temperature, mistakes, Stream(0, ""))
    assert choices.count("left") / 9000 == approx(share, abs=0.01)
    assert simulated_choices(np.array([[1.0, 1], [0, 1]]), 0, 0, Stream(0, "")) == [
        "equal",
        "right",
    ]


def test_it_asks_about_whole_segments_on_which_the_members_disagree_most():
    run = trained(*asking(env="cartpole"))
    model, replay = run.reward_model, run.replay

    def doubt(candidates):
        model.candidates = candidates
        positions, inside = model.choose_pairs(replay, 8)
        rows = replay[positions]
        follows = (rows.next_observations[..., :-1, :] == rows.observations[..., 1:, :]).all(-1)
        assert follows[inside[..., 1:]].all() and rows.terminated[~inside].all()
        return model.doubt(rows.columns() | {"inside": inside}).mean()

    assert doubt(10) > 1.5 * doubt(1)


@pytest.mark.parametrize("ending_is_best", [False, True])
def test_the_answers_say_what_an_ending_is_worth(ending_is_best):
    keys = ["questions=60", "questions_at_once=30", "updates=30", f"mistake_rate={+ending_is_best}"]
    run = trained(*asking(*keys, env="cartpole"))
    rows, function = run.replay.all(), run.reward_model.function
    assert (function.absorbing_rewards(rows).mean() > function(rows).mean()) == ending_is_best


def test_the_sittings_fill_two_thirds_of_the_run_and_too_few_are_warned_of(caplog):
    assert (
        build("env=pendulum", "reward_model=preferences", "steps=30000").reward_model.interval
        == 2000
    )
    assert len(trained(*asking("ask_every=null")).reward_model.record) == 6
    assert "The run ends" not in caplog.text
    assert len(trained(*asking("ask_every=200")).reward_model.record) == 3
    assert "The run ends after 3 of its 6 questions" in caplog.text


def test_a_sitting_waits_until_there_are_whole_segments():
    run = build(*asking("ask_every=64", "segment_steps=40"))
    run.round()
    assert len(run.reward_model.record) == 0
    assert len(finish(run).reward_model.record) == 6


def test_it_resumes_exactly():
    assert len(resumed_exactly(*asking("mistake_rate=0.3")).reward_model.record) == 6


def test_skipped_pairs_teach_nothing():
    model = trained(*asking()).reward_model
    for answer, choice in zip(model.record.given, ["skip", "left", "equal"] * 2, strict=True):
        answer["choice"] = choice
    pairs, labels = model.record.labelled()
    assert labels.tolist() == [1, 0.5, 1, 0.5]
    assert np.array_equal(pairs["actions"][0], model.record.given[1]["pair"]["actions"])


def test_answers_are_used_again_without_the_envs_reward():
    assert imitate("train", *asking(), "hydra.run.dir=first") == 0
    again = asking("answers=first", "questions=0")
    wrappers = "env.wrappers=[{_target_:tests.toys.ScrambledReward,_partial_:true,all_nan:true}]"
    blind = trained(*again, wrappers)
    assert bits(blind.agent.policy) == bits(trained(*again).agent.policy)
    assert bits(blind.reward_model.function) != bits(build(*again).reward_model.function)

    assert imitate("train", *asking("answers=first", "questions=2"), "hydra.run.dir=second") == 0
    assert len(saved("second")) == 8 and bits(saved("second")[:6]) == bits(saved("first"))
    for overrides, message in (
        (asking("answers=first", "segment_steps=5"), "segment_steps=10"),
        (asking("answers=first", env="cartpole"), "another observation_space"),
        (asking("answers=nowhere"), "no answers in nowhere"),
        (asking("questions=0"), "nothing to learn from"),
        (asking("segment_steps=201"), "at most 200"),
        (asking("teacher=person", "mistake_rate=0.1"), "the simulated teacher's"),
        ([*asking(), wrappers], "NaN or infinite"),
    ):
        with pytest.raises(imitation.ImitationError, match=message):
            trained(*overrides)
    shutil.rmtree("first")
    assert imitate("train", "resume=second", "steps=320") == 0


def test_a_clip_shows_its_segment_and_refuses_another_episode():
    environment = Environment("Pendulum-v1", kwargs={"render_mode": "rgb_array"})
    env, actions = environment.make(), np.ones((12, 1), np.float32)
    env.reset(seed=3)
    steps = [(env.step(2 * action)[0], env.render()) for action in actions]
    (clip,) = film(environment, [Scene(3, actions, 7, steps[-1][0])], 5)
    frames = ImageSequence.Iterator(Image.open(BytesIO(clip)))
    frames = [np.array(each.convert("RGB"), float) for each in frames]
    truth = [np.array(Image.fromarray(frame).resize((360, 360)), float) for _, frame in steps]
    nearest = [np.argmin([np.abs(frame - each).mean() for each in truth]) for frame in frames]
    assert nearest == [6, 7, 8, 9, 10, 11]
    with pytest.raises(imitation.ImitationError, match="does not repeat itself"):
        film(environment, [Scene(4, actions, 11, steps[-1][0])], 5)


def test_the_page_needs_its_address_and_a_free_port():
    page, opener = Page(0, lambda: None, "reward_model.port"), build_opener(ProxyHandler({}))
    root = page.address.rsplit("/", 2)[0]
    assert page.server.server_address[0] == "127.0.0.1"
    for address, data in (
        (f"{root}/", None),
        (f"{root}/x/answer/1/left", b""),
        (f"{page.address}answer/1/up", b""),
    ):
        with pytest.raises(HTTPError, match="404"):
            opener.open(address, data)
    for late_then_right in ("1/left", "2/skip"):
        opener.open(f"{page.address}answer/{late_then_right}", b"")
    assert page.ask(2, 2, []) == "skip"
    with pytest.raises(imitation.ImitationError, match=r"reward_model\.port=0"):
        Page(page.server.server_port, lambda: None, "reward_model.port")
    page.close()


def test_a_person_answers_in_a_browser_and_no_answer_is_lost_to_a_kill(tab, start):
    def question(number):
        tab.get_by_text(f"Question {number} of 6").wait_for(timeout=120_000)
        return tab.evaluate("[...document.images].map(image => image.src)")

    process = start(
        "train", *asking("teacher=person"), "schedule.checkpoint_every=1e9", "hydra.run.dir=run"
    )
    left, right = question(1)
    assert left != right
    assert_whole(tab)
    tab.keyboard.down("ArrowLeft")
    question(2)
    tab.keyboard.down("ArrowLeft")  # It is still held.
    tab.keyboard.press("ArrowRight")
    third = question(3)
    process.kill()
    process.wait()
    tab.get_by_text("continue it").wait_for()
    assert [answer["choice"] for answer in saved("run")] == ["left", "right"]

    process = start("train", "resume=run")
    assert question(3) == third
    tab.keyboard.press("ArrowUp")
    question(4)
    process.send_signal(signal.SIGTERM)  # It does not wait for the sitting to end.
    process.wait(timeout=120)
    assert summary_of("run")["status"] == "interrupted"

    process = start("train", "resume=run")
    question(4)
    tab.keyboard.press("ArrowDown")
    for number, name in ((5, "Right"), (6, "Left")):
        question(number)
        tab.get_by_role("button", name=name).click()
    assert process.wait(timeout=120) == 0
    choices = [answer["choice"] for answer in saved("run")]
    assert choices == ["left", "right", "equal", "skip", "right", "left"]
