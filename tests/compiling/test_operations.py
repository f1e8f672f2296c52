"""Compiled operations against torch's own, forwards and backwards."""

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from imitation import Stream, compiled
from imitation.compiling import Compiler
from imitation.compiling.cache import toolchain
from tests.support import CPU


def compile_and_call(function, *arguments, bfloat16=False):
    class Owner:
        step = compiled(lambda self, *tensors: function(*tensors))

    owner = Owner()
    owner.stream, owner.compiler = Stream(0, "test"), Compiler(True, bfloat16)
    owner.compiler.plan(0, CPU)
    owner.step(*(torch.ones_like(each) for each in arguments))  # No value may stay in the program.
    results = owner.step(*arguments)
    assert "eager" not in owner.compiler.shapes.values()
    return results


def random(*shape, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


def test_products_of_any_size_and_layout():
    rng, pairs = np.random.default_rng(0), []
    for seed in range(60):
        rows, depth, columns = rng.choice([1, 2, 5, 6, 7, 8, 14, 16, 17, 33, 64, 300], 3).tolist()
        pairs += [random(2, rows, depth, seed=seed), random(2, depth, columns, seed=seed + 100)]

    def products(*tensors):
        laid = [x.mT.contiguous().mT if n % 3 else x for n, x in enumerate(tensors)]
        return [left @ right for left, right in zip(laid[::2], laid[1::2], strict=True)]

    torch.testing.assert_close(
        compile_and_call(products, *pairs), products(*pairs), rtol=1e-4, atol=1e-4
    )


def written_in_parts(x, y):
    whole = x * 2
    before = whole + 1
    whole[:, 1:] += y[:, :-1]
    whole[:, :3] = whole[:, 2:5].clone()
    whole.t()[0].mul_(3)
    return whole + before


OURS = {
    "broadcasts": lambda x, y: x * y[0] - y[:, :1] / (1 + x.square()) + x.sum(),
    "transposed": lambda x, y: x[:, :6] + y[:, :6].t() * x[:, 3:9].t(),
    "in place": written_in_parts,
    "functions": lambda x, y: x.tanh().mul(0.9).atanh() + y.exp().log1p().sqrt() * x.sigmoid(),
    "periodic": lambda x, y: x.sin() * y.cos() + x.erf() + y.expm1() + x.abs() ** 1.5,
    "reductions": lambda x, y: x.sum(0) * y.mean(1, keepdim=True) + x.amax() + y.var(dim=0),
    "extremes": lambda x, y: x.min(dim=0).values + y.max(dim=1, keepdim=True).values,
    "ties": lambda x, y: (x > 0).float().argmax(1, keepdim=True) * y + x.relu().min(0).values,
    "one-hot": lambda x, y: torch.zeros_like(x).scatter_(1, y.argmin(1, keepdim=True), 1.0) * x,
    "gather": lambda x, y: x.gather(1, y.argmax(1, keepdim=True)),
    "bounds": lambda x, y: x.clamp(-0.5, 0.3) + x.maximum(y) * x.minimum(y).clamp(min=0),
    "flags": lambda x, y: torch.where((x > 0) & ~(y > 0) | (x < -1), x, 0.5) + (x > y).sum() * y,
    "joined": lambda x, y: torch.cat([x, y > 0, torch.stack([x, y]).sum(0)[:, ::2]], dim=1),
    "softmax": lambda x, y: x.log_softmax(1) + y.softmax(0) + x.logsumexp(1, keepdim=True),
    "softplus": lambda x, y: functional.softplus(30 * x) + functional.softplus(y, beta=2),
    "layer norm": lambda x, y: functional.layer_norm(x, (19,)) * y,
    "errors": lambda x, y: functional.mse_loss(x, y) + functional.mse_loss(x, y, reduction="none"),
    "moments": lambda x, y: sum(torch.std_mean(x, correction=0)) * y.norm(dim=1),
    "double": lambda x, y: (
        (x.double() @ y.double().t() / 3).float() + (x @ y[0]).lerp(y[:, 0], 0.7)
    ),
}
DECOMPOSED = {
    "activations": lambda x, y: functional.gelu(x) + functional.elu(y) * functional.silu(x),
    "leaky": lambda x, y: functional.leaky_relu(x) + functional.logsigmoid(y) + nn.Mish()(x),
    "huber": lambda x, y: functional.smooth_l1_loss(x, y) + functional.l1_loss(x, y),
    "affine layer norm": lambda x, y: functional.layer_norm(x, (19,), y[0], y[1]),
    "logits": lambda x, y: functional.binary_cross_entropy_with_logits(x, y.sigmoid().detach()),
    "scaled": lambda x, y: torch.add(x, y, alpha=3) + torch.addcdiv(x, y, x.exp(), value=2),
    "cosine": lambda x, y: functional.cosine_similarity(x, y) + functional.normalize(x)[:, 0],
}


@pytest.mark.parametrize("cases", [OURS, DECOMPOSED], ids=["ours", "decomposed by torch"])
def test_operations_and_their_gradients(cases):
    def everything(x, y):
        results = {}
        for name, function in cases.items():
            inputs = [x.clone().requires_grad_(), y.clone().requires_grad_()]
            value = function(*inputs)
            gradients = torch.autograd.grad(value.square().sum(), inputs, materialize_grads=True)
            results[name] = [each.detach() for each in (value, *gradients)]
        return results

    x, y = random(6, 19), random(6, 19, seed=1)
    torch.testing.assert_close(
        compile_and_call(everything, x, y), everything(x, y), rtol=2e-4, atol=1e-4
    )


def test_nan_is_never_hidden_by_a_bound():
    def bounded(x, y):
        return [x.relu(), x.clamp(-1, 1), x.maximum(y), y.maximum(x), x.minimum(y), y.minimum(x)]

    def extremes(x):
        return [x.amax(), x.amin(1), x.t().contiguous().min(0).values]

    one_a_row = random(20, 20).fill_diagonal_(torch.nan)
    results = compile_and_call(bounded, torch.full((20,), torch.nan), torch.zeros(20))
    results += compile_and_call(extremes, one_a_row)
    assert all(result.isnan().all() for result in results)


def test_products_in_bfloat16_are_those_of_the_rounded_operands():
    """Or exact, on a CPU with no instructions for it. Odd and small ones always are."""
    shapes = [(48, 64, 80), (128, 576, 64), (33, 96, 65), (48, 65, 80), (8, 64, 64)]
    pairs = [x for n, k, m in shapes for x in (random(2, n, k), random(2, k, m, seed=1))]

    def products(*tensors):
        layouts = [(x, x.mT.contiguous().mT) for x in tensors]
        pairs = zip(layouts[::2], layouts[1::2], strict=True)
        return [left @ right for lefts, rights in pairs for left in lefts for right in rights]

    results = compile_and_call(products, *pairs, bfloat16=True)
    exact, rounded = products(*pairs), products(*(x.bfloat16().float() for x in pairs))
    can_round = "__AVX512BF16__" in toolchain()
    is_rounded = [True] * 8 + [False, True, False, False] + [False] * 8
    for result, *both, rounds in zip(results, exact, rounded, is_rounded, strict=True):
        torch.testing.assert_close(result, both[rounds and can_round], rtol=1e-4, atol=2e-4)
