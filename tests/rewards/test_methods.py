"""Each method's worked numbers, and the mistakes that other implementations of it have made."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Discrete
from pytest import approx

import imitation
from imitation.data.spaces import Spaces
from imitation.demos.native import save_demos
from imitation.nets import MlpDiscriminator, ShapedDiscriminator
from imitation.rewards.distillation import Distillation
from imitation.rewards.drex import level_pairs
from imitation.rewards.gcl import in_own_unit, maximum_entropy_loss
from imitation.rewards.icm import Curiosity
from imitation.rewards.inverse import InverseModel
from imitation.rewards.ngu import EpisodicMemory, episodic_novelty, lifelong_factor
from imitation.rewards.pdeil import DensityReward, GaussianDensity, density_reward
from imitation.rewards.pwil import TransportReward, move_greedily
from imitation.rewards.ranking import ordered_pairs, ranking_losses
from imitation.rewards.red import SupportReward, sigma_for
from tests.support import bits, build, finish, scripted_episodes, tiny, trained, transitions

LINE = Spaces(Box(-np.inf, np.inf, (1,)), Box(-1, 1, (1,)))


def column(*values):
    return np.reshape(values, (-1, 1))


def linear(network, weight, bias):
    """Make a network without hidden layers compute weight * x + bias."""
    layer = getattr(network, "body", network)[0]
    layer.weight.data[:], layer.bias.data[:] = weight, torch.as_tensor(bias)
    return network


def shaped(g):
    """With h(s) = s."""
    network = ShapedDiscriminator(LINE, gamma=0.9, hidden_sizes=[], normalize_observations=False)
    linear(network.g, 0, g), linear(network.h, 1, 0)
    return network


def test_airl_worked_numbers():
    steps = transitions(
        (2,), observations=column(2, 2), next_observations=column(3, 3), terminated=[0, 1]
    )
    f = shaped(g=1).score(steps)
    assert f.tolist() == approx([1.7, -1])
    model = build(*tiny("sac", "airl", "cartpole")).reward_model
    for parameter in model.context.policy.body[-1].parameters():
        parameter.data.zero_()  # Each of two actions has probability 0.5.
    logit = model.logits(model.demos[np.arange(1)], f[0].detach())
    assert (logit.item(), logit.sigmoid().item()) == approx((2.393147, 0.916303), abs=1e-5)


def test_airl_shaping_telescopes_over_a_terminated_episode():
    steps = transitions(
        (3,), observations=column(2, 3, 5), next_observations=column(3, 5, 7), terminated=[0, 0, 1]
    )
    assert (shaped(g=0).score(steps) * 0.9 ** torch.arange(3)).sum().item() == approx(-2)


def test_airl_subtracts_the_current_log_probability_by_its_weight():
    overrides = ["reward_model.log_prob_weight=0.5", "reward_model.logit_clip=1e3"]
    overrides += ["reward_model.log_prob_floor=-2"]
    model = trained(*tiny("sac", "airl", "cartpole"), *overrides).reward_model
    rows = model.demos[np.arange(20)]
    log_probs = model.context.policy.distribution(rows.observations).log_prob(rows.actions)
    assert log_probs.min() > -4  # Above the floor.
    assert torch.allclose(model.reward(rows), model.function(rows) - 0.5 * log_probs)


def test_airl_s_reward_is_not_flattened_by_the_clip_whatever_the_level_of_f():
    algorithm = trained(*tiny("sac", "airl"))
    model = algorithm.reward_model
    [*model.discriminator.g.parameters()][-1].data.sub_(50)
    model.learn(algorithm.replay)
    rewards = model.reward(algorithm.replay.all())
    assert rewards.abs().max() < model.logit_clip and rewards.std() > 0


def test_spectral_norm_reaches_both_parts_of_the_shaped_discriminator():
    network = ShapedDiscriminator(LINE, gamma=0.9, spectral_norm=True)
    layers = [part for part in network.modules() if isinstance(part, torch.nn.Linear)]
    assert [len(layer.parametrizations.weight) for layer in layers] == [1] * 4


@pytest.mark.parametrize("shift", [0, -1000, 1000])
def test_gcl_worked_numbers_whatever_the_level_of_the_costs(shift):
    expert, agent = torch.tensor([[1, 2], [0, 1]], dtype=torch.float64) + shift
    loss, weights = maximum_entropy_loss(expert, agent, torch.tensor([0.5, 0.25]).log())
    assert loss.item() == approx(1.493663, abs=1e-5)
    assert weights.tolist() == approx([0.503179, 0.370218, 0.092555, 0.034049], abs=1e-5)


def test_gcl_is_bounded_below_tells_tiny_densities_apart_and_refuses_to_broadcast():
    expert, log_probs = torch.zeros(2), torch.tensor([-60.0, -61.0])
    assert maximum_entropy_loss(expert, torch.full((2,), 1e4), log_probs)[0] == approx(
        math.log(0.5)
    )
    weights = maximum_entropy_loss(expert, torch.zeros(2), log_probs)[1]
    assert (weights[1] / weights[0]).item() == approx(math.e, rel=1e-4)
    with pytest.raises(AssertionError):
        maximum_entropy_loss(expert, torch.zeros(2, 1), log_probs)


@pytest.mark.parametrize("narrowness", [0, 200, -200])
def test_gcl_weighs_the_agents_rows_as_much_as_the_experts_whatever_its_density(narrowness):
    log_probs = in_own_unit(torch.tensor([0.5, 0.25]).log() + narrowness)
    weights = maximum_entropy_loss(torch.zeros(2), torch.zeros(2), log_probs)[1]
    assert weights.tolist() == approx([1 / 6, 1 / 3, 1 / 4, 1 / 4], abs=1e-4)


def test_gcl_stores_the_probability_with_which_each_action_was_drawn():
    algorithm = build(*tiny("ppo", "gcl"))
    before = build(*tiny("ppo", "gcl")).agent.policy
    algorithm.round()
    rows = algorithm.replay.all()
    expected = before.distribution(rows.observations).log_prob(rows.actions)
    assert torch.allclose(rows.notes["log_prob"], expected, atol=1e-5)


@pytest.mark.parametrize(("sigma", "reward"), [(40, 0.367879), (0.5, 0.987578), (4.214421, 0.9)])
def test_red_worked_numbers(sigma, reward):
    target, predictor = (MlpDiscriminator(LINE, outputs=2, hidden_sizes=[]) for _ in range(2))
    errors = Distillation(linear(target, 0, 0), linear(predictor, 0, [0.1, -0.2]))
    function = SupportReward(LINE, errors)
    function.sigma.fill_(sigma)
    assert function(transitions((1,))).item() == approx(reward, abs=1e-5)
    assert sigma_for(0.9, 0.025) == approx(4.214421)


@pytest.mark.parametrize("method", ["red", "trex", "drex"])
def test_a_pretrained_reward_does_not_move_while_the_agent_trains(method):
    algorithm = build(*tiny("sac", method), "discriminator.spectral_norm=true")
    untrained = bits(algorithm.reward_model.function)
    algorithm.pretrain()
    fitted = bits(algorithm.reward_model.function)
    assert untrained != fitted == bits(finish(algorithm).reward_model.function)


def pwil(horizon, states, ended=None):
    function = TransportReward(LINE, "state", column(-1.0, 1.0), horizon, alpha=5, beta=5)
    flags = np.zeros(len(states)) if ended is None else ended
    steps = transitions((len(states),), observations=column(*states), truncated=flags)
    notes = function.annotate_episode(steps)
    return notes["cost"].tolist(), function(replace(steps, notes=notes)).tolist()


def test_pwil_worked_numbers():
    assert pwil(2, [-1, 1])[1] == approx([5, 5])
    assert pwil(2, [-1, -1])[1] == approx([5, 0.000227], abs=1e-6)
    costs, rewards = pwil(4, [-0.9, -0.9, 0.8, 1])
    assert costs == approx([0.025, 0.025, 0.05, 0], abs=1e-6)
    assert rewards == approx([3.032653, 3.032653, 1.839397, 5], abs=1e-5)


@pytest.mark.parametrize("name", ["pwil", "red", "density", "ot"])
def test_a_fixed_reward_replays_demonstrations_only_if_they_have_actions(name):
    reader = "discriminator" if name == "red" else "reward_model"
    states = ["demos.fields.actions=[]", f"{reader}.inputs=state"]
    shares = [build(*tiny("sac", name), *keys).reward_model.demo_share for keys in ([], states)]
    assert shares == [0.25, 0]


def test_pwil_mass_returns_only_with_a_new_episode():
    assert pwil(2, [-1, -1], ended=[1, 0])[1] == approx([5, 5])


@pytest.mark.parametrize("seed", range(10))
def test_pwil_moves_all_the_mass_greedily_at_no_less_than_the_wasserstein_cost(seed):
    rng = np.random.default_rng(seed)
    expert, agent = rng.normal(size=rng.integers(3, 40)), rng.normal(size=rng.integers(3, 40))
    masses, total = np.full(len(expert), 1 / len(expert)), 0.0
    for point in agent:
        distances, before = np.abs(expert - point), masses.copy()
        total += move_greedily(1 / len(agent), distances, masses)
        assert (before - masses).sum() == approx(1 / len(agent))
        assert distances[masses < before].max() <= distances[masses > 1e-9].min(initial=np.inf)
    quantiles = [np.repeat(np.sort(a), len(b)) for a, b in ((expert, agent), (agent, expert))]
    assert total >= np.abs(quantiles[0] - quantiles[1]).mean() - 1e-9


def test_pdeil_worked_numbers():
    expert, agent = GaussianDensity(1, ridge=0), GaussianDensity(1, ridge=0)
    expert.fit(torch.tensor([[-1.0], [1.0]])), agent.fit(torch.tensor([[0.0], [2.0]]))
    states = torch.tensor([[0.0], [0.5], [1.0], [-1e3], [1e3]])
    rewards = density_reward(torch.tensor(0.8).log(), agent(states) - expert(states), alpha=0.5)
    assert rewards.tolist() == approx([0.995935, 0.8, 0.604065, 0.8 / 0.5, 0], abs=1e-5)


def test_pdeil_picks_each_rows_own_action_in_many_dimensions_with_a_constant_one():
    states = np.random.default_rng(0).normal(size=(500, 30))
    states[:, 1] = 7
    shown = np.eye(3)[(states[:, 0] > 0).astype(int)]  # The third action is never shown.
    function = DensityReward(Spaces(Box(-np.inf, np.inf, (30,)), Discrete(3)), 0.5, ridge=0.01)
    rows = transitions((500,), observations=states, actions=shown)
    function.fit_expert(rows)
    assert not function(rows).any()  # Until the agent's density has been fitted.
    function.fit_agent(rows.observations)
    every = [function(replace(rows, actions=torch.eye(3)[[a] * 500])) for a in range(3)]
    assert torch.allclose(sum(every), torch.ones(500))  # Equal densities leave pi_E.
    assert function(rows).mean() > 0.9 and not every[2].any()


def test_sqil_batches_are_half_demonstrations_that_earn_1(monkeypatch):
    algorithm, means = build(*tiny("sac", "sqil"), "agent.standardize_rewards=false"), set()

    def note(batch, rate_scale):
        assert torch.equal(batch.returns, batch.is_demo.float())
        means.add(batch.returns.mean().item())
        return {}

    monkeypatch.setattr(algorithm.agent, "learn_from", note)
    assert finish(algorithm).method == "sqil" and means == {0.5}


@pytest.mark.parametrize("constant", [0, 30])
def test_trex_worked_numbers(constant):
    worse, better = (torch.tensor([[0.5, 0.5], [1, 1]]) + constant).sum(dim=1)
    assert ranking_losses(worse, better).item() == approx(0.313262, abs=1e-5)
    assert ranking_losses(better, worse).item() == approx(1.313262, abs=1e-5)


def test_equal_ranks_make_no_pair():
    assert ordered_pairs(np.array([2, 1, 2])).tolist() == [[1, 0], [1, 2]]


def test_trex_follows_the_users_ranks_on_episodes_shorter_than_a_snippet():
    episodes = [
        scripted_episodes("CartPole-v1", lambda env, state, push=push: push, 1)[0]
        for push in (0, 1)
    ]
    save_demos(Path("two.npz"), [replace(episode, rewards=None) for episode in episodes])
    for ranks, sign in (("[0,1]", 1), ("[1,0]", -1)):
        overrides = ["demos.path=two.npz", f"reward_model.ranks={ranks}", "reward_model.updates=30"]
        algorithm = build("env=cartpole", "reward_model=trex", *overrides)
        algorithm.pretrain()
        left, right = algorithm.reward_model.reward(algorithm.demos.all()).split(
            [len(episode) for episode in episodes]
        )
        assert sign * (right.mean() - left.mean()) > 1


def test_snippets_stay_inside_their_episodes_and_every_member_counts():
    model = trained(*tiny("sac", "trex"), "reward_model.num_members=3").reward_model
    starts, lengths = np.array([[0] * 99, [500] * 99]), np.array([[30] * 99, [200] * 99])
    positions, inside = model.snippets(starts, lengths)
    assert (positions >= starts[..., None]).all() and (
        positions < (starts + lengths)[..., None]
    ).all()
    assert set(inside.sum(dim=1).tolist()) == set(range(25, 31))
    rows = model.demos[np.arange(5)]
    for member in model.ensemble.members:
        before = model.reward(rows)
        member.body[-1].bias.data += 1
        assert (model.reward(rows) > before).all()


def test_drex_compares_noise_levels_as_integers():
    pairs = level_pairs(np.arange(20), 20, margin=0.3)
    assert len(pairs) == 105 and (pairs[:, 0] > pairs[:, 1]).all()


def test_drex_episodes_count_as_steps_and_never_reach_the_agent():
    algorithm = build(*tiny("sac", "drex"))
    untouched = bits(algorithm.agent)
    algorithm.pretrain()
    assert (algorithm.env_steps, len(algorithm.replay), bits(algorithm.agent)) == (
        400,
        0,
        untouched,
    )
    assert finish(algorithm).env_steps == algorithm.steps


def test_without_noise_the_clone_is_itself(pendulum_run):
    policy, states = imitation.load_policy(pendulum_run), np.eye(3)[np.arange(900) % 3]
    stream = build(*tiny("sac", "gail")).agent.stream
    assert np.array_equal(policy.noisy(0, stream)(states), policy.act_on_batch(states))
    changed = policy.noisy(0.3, stream)(states) != policy.act_on_batch(states)
    assert changed.mean() == approx(0.3, abs=0.05)


@pytest.mark.parametrize(("weights", "loss"), [((1, 1), 3.598612), ((0.8, 0.2), 1.378890)])
def test_icm_worked_numbers(weights, loss):
    spaces = Spaces(LINE.observation_space, Discrete(3))
    encoder = linear(MlpDiscriminator(spaces, 2, inputs="state", hidden_sizes=[]), 0, 0)
    curiosity = Curiosity(InverseModel(spaces, encoder, 2, 4), 4, *weights)
    linear(curiosity.inverse.head[-1:], 0, 0), linear(curiosity.dynamics[-1:], 0, [1.0, -2.0])
    step = transitions((1,), actions=[[0, 1, 0]])
    assert curiosity(step).item() == approx(2.5)
    assert curiosity.loss(step).item() == approx(loss, abs=1e-5)


def test_ngu_worked_numbers():
    assert episodic_novelty(np.zeros(1), 2.5) == approx(0.999001, abs=1e-5)
    assert episodic_novelty(np.zeros(4), 2.5) == approx(0.499750, abs=1e-5)
    assert episodic_novelty(np.array([1.0, 4.0]), 2.5) == approx(53.111633, abs=1e-5)
    assert episodic_novelty(np.zeros(10), 2.5) == approx(1 / 3.163278, abs=1e-5)
    assert episodic_novelty(np.zeros(0), 2.5) == 0
    errors = torch.tensor([0.3, 3, 9]) - 1
    assert lifelong_factor(errors, torch.tensor(0.0), torch.tensor(1.0)).tolist() == [1, 3, 5]


def test_ngu_remembers_each_envs_whole_episode_and_no_more():
    memory = EpisodicMemory(num_envs=2, size=1)
    for step in range(100):
        memory.visit(0, np.float32([step]), ended=False, neighbors=2)
    assert not len(memory.visit(1, np.float32([0]), ended=False, neighbors=2))
    assert memory.visit(0, np.float32([0]), ended=True, neighbors=2).tolist() == [0, 1]
    assert not len(memory.visit(0, np.float32([0]), ended=False, neighbors=2))


def test_rnd_scores_the_state_reached_and_never_moves_its_target():
    algorithm = build(*tiny("sac", "rnd"), "reward_model.env_weight=0", "reward_model.updates=20")
    model = algorithm.reward_model
    target = bits(list(model.novelty.errors.target.parameters()))
    seen = finish(algorithm).replay.all()
    assert bits(list(model.novelty.errors.target.parameters())) == target
    assert torch.equal(
        model.reward(replace(seen, observations=seen.observations + 5)), model.reward(seen)
    )
    distant = replace(seen, next_observations=seen.next_observations + 5)
    assert model.reward(distant).min() > 3 * model.reward(seen).mean()


@pytest.mark.parametrize("method", ["rnd", "icm", "ngu"])
def test_a_bonus_mixes_by_its_weights_and_does_not_depend_on_its_batch(method):
    algorithm = trained(*tiny("sac", method), "reward_model.env_weight=2")
    model, rows = algorithm.reward_model, algorithm.replay.all()
    bonus = model.reward(replace(rows, env_rewards=0 * rows.env_rewards))
    assert bonus.min() >= 0 and bonus.max() > 0
    model.bonus.weight *= 3
    assert torch.allclose(model.reward(rows), 2 * rows.env_rewards + 3 * bonus, atol=1e-5)
    alone = model.reward(algorithm.replay[np.array([77])])
    assert alone.item() == approx(model.reward(rows)[77].item(), abs=1e-5)
