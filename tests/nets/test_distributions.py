import numpy as np
import torch
from pytest import approx

from imitation.data.streams import Stream
from imitation.nets.distributions import Categorical, Gaussian, TanhGaussian


def unit(kind, *shape):
    return kind(torch.zeros(shape), torch.zeros(shape))


def test_worked_cloning_costs():
    action = torch.tensor([[0.5]])
    assert -unit(Gaussian, 1, 1).log_prob(action).item() == approx(1.043939, abs=1e-5)
    assert -unit(TanhGaussian, 1, 1).log_prob(action).item() == approx(0.782125, abs=1e-5)
    error = Categorical(torch.tensor([[2.0, 0.0]])).cloning_error(torch.tensor([[1.0, 0.0]]))
    assert error.item() == approx(0.126928, abs=1e-5)


def test_the_tanh_correction_is_summed_over_dimensions():
    log_prob = unit(TanhGaussian, 1, 2).log_prob(torch.tensor([[0.5, -1.0]]).tanh())
    assert log_prob.tolist() == approx([-1.355086], abs=1e-5)


def test_actions_on_the_bounds_have_a_finite_log_probability():
    assert unit(TanhGaussian, 1, 2).log_prob(torch.tensor([[1.0, -1.0]])).isfinite().all()


def test_a_sample_comes_with_its_own_log_probability():
    policy = TanhGaussian(torch.linspace(-1, 1, 150).reshape(50, 3), torch.full((3,), -0.7))
    actions, log_probs = policy.sample_with_log_prob(Stream(0, "test"))
    assert torch.allclose(log_probs, policy.log_prob(actions), atol=1e-3)


def test_categorical_samples_follow_their_probabilities():
    probabilities, stream = torch.tensor([0.7, 0.2, 0.1]), Stream(0, "test")
    policy = Categorical(probabilities.log().expand(20_000, 3))
    samples = policy.sample(stream)
    assert np.allclose(samples.mean(dim=0), probabilities, atol=0.01)
    assert -policy.log_prob(samples).mean().item() == approx(
        policy.entropy(stream)[0].item(), abs=0.02
    )


def test_the_gaussian_entropy_is_that_of_its_samples():
    policy, stream = Gaussian(torch.ones(20_000, 2), torch.tensor([-1.0, 0.5])), Stream(0, "test")
    estimate = -policy.log_prob(policy.sample(stream)).mean()
    assert estimate.item() == approx(policy.entropy(stream)[0].item(), abs=0.03)
