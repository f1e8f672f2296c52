"""A tiny run, with what went into its updates, for tests of what a key should change."""

from copy import deepcopy
from functools import cache
from types import SimpleNamespace

import torch

from tests.support import build


@cache
def observed(*overrides):
    algorithm = build(*overrides)
    agent, model = algorithm.agent, algorithm.reward_model
    run = SimpleNamespace(algorithm=algorithm, agent=agent, model=model, rounds=0)
    run.batches, run.pairs = _arguments(agent, "learn_from"), _arguments(model, "learn_from")
    run.draws = _arguments(algorithm.task.dataset.pairs, "draw")
    run.initial = {**vars(agent), **vars(model)}
    run.initial = {k: deepcopy(v) for k, v in run.initial.items() if isinstance(v, torch.nn.Module)}
    run.cloned = _arguments(agent.policy, "cloning_loss")
    algorithm.pretrain()
    run.pretrained = deepcopy(agent.policy)
    del run.pretrained.cloning_loss
    while not algorithm.finished:
        algorithm.round()
        run.rounds += 1
    run.metrics = algorithm.averages.pop()
    return run


def _arguments(owner, name):
    calls, method = [], getattr(owner, name, None)
    setattr(owner, name, lambda *arguments: calls.append(arguments) or method(*arguments))
    return calls


def weights(network):
    return torch.cat([each.detach().flatten() for each in network.parameters()])


def distance(first, second):
    return (weights(first) - weights(second)).norm().item()


def steps(optimizer):
    return int(optimizer.steps[0])


def among(rows, others):
    return bool((rows[:, None] == others).all(dim=-1).any(dim=-1).all())
