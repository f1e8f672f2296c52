"""Tries a user's agent or reward model in a few short runs, for faults that would stay silent."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from imitation.agents import Agent
from imitation.data.buffer import Buffer
from imitation.data.storage import CHECKPOINT, REWARD
from imitation.data.transitions import Transitions
from imitation.errors import ImitationError, one_line
from imitation.nets.stored import unpack
from imitation.rewards import RewardModel
from imitation.training import NestedAlgorithm
from imitation.training.repeatability import repeatable

Group = Literal["agent", "reward_model"]
Prints = dict[str, list[object]]
"""For each attribute, the values that it holds."""


@repeatable(threads=1)
def check(group: Group, build: Callable[[], NestedAlgorithm]) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        unbroken, again, resumed = (stack.enter_context(closing(build())) for _ in range(3))
        method = getattr(unbroken, group)
        first = _weights(unbroken)
        _watch(method, folder)
        _train(unbroken, 0.5)
        if group == "agent":
            _check_learning(method.name, _differing(first, _weights(unbroken)))
        halfway = _prints(method)
        CHECKPOINT.save(folder / "halfway", unbroken.state_dict())
        _train(unbroken, 1)

        _train(again, 0.5)
        if names := _differing(halfway, _prints(getattr(again, group))):
            raise ImitationError(
                f"Two runs of {method.name} from one seed differ in {', '.join(names)}. "
                "Draw every random number from self.stream, and seed the env by its reset."
            )

        resumed.load_state_dict(CHECKPOINT.load(folder / "halfway"))
        lost = _differing(halfway, _prints(getattr(resumed, group)))
        while not resumed.finished:
            resumed.round()
        # What is lost and then made anew, as a cache is, does no harm.
        if names := _differing(_prints(method), _prints(getattr(resumed, group))):
            blamed = ", ".join(name for name in names if name in lost)
            raise ImitationError(
                f"A resumed run of {method.name} ends apart from an unbroken one. Its checkpoint "
                f"lacks {blamed or 'something that changes'}. Name that in the class's `state`."
            )

        compiled = stack.enter_context(closing(build()))
        compiled.compiler.put_on_trial()
        _train(compiled, 1)


def _train(algorithm: NestedAlgorithm, share: float) -> None:
    if not algorithm.clock.now:
        algorithm.pretrain()
    while not algorithm.finished and algorithm.clock.now < share * algorithm.clock.end:
        algorithm.round()


def _weights(algorithm: NestedAlgorithm) -> Prints:
    """Without the normaliser, which moves whether or not the agent learns."""
    policies = {"live": algorithm.agent.policy, "final": algorithm.agent.final_policy}
    return {name: [*_values([*policy.parameters()])] for name, policy in policies.items()}


def _check_learning(name: str, changed: list[str]) -> None:
    if "live" not in changed:
        raise ImitationError(
            f"{name} did not change self.policy in the first half of the check. "
            "If it starts to learn later, give more steps=."
        )
    if "final" not in changed:
        raise ImitationError(
            f"{name} learns, but the policy that is scored and saved stays as it began. "
            "Call self.average.update() after each change."
        )


def _watch(method: Agent | RewardModel, folder: Path) -> None:
    """Checks each result before the loop trips over it, far from the cause."""

    def after(name: str, verify: Callable[..., None]) -> None:
        def watched(*given: Any) -> Any:
            verify(method, name, result := original(*given), *given)
            return result

        original = getattr(method, name)
        setattr(method, name, watched)

    def take_turn(replay: Buffer, rollout: Transitions) -> Any:
        assert isinstance(method, RewardModel)
        _check_reward(method, rollout)
        metrics = type(method).take_turn(method, replay, rollout)
        _check_saving(method, rollout, folder / "reward")
        return metrics

    if isinstance(method, Agent):
        after("act", _check_actions)
        learning = ("pretrain", "learn", "update_offline")
    else:
        after("annotate", _check_notes)
        vars(method)["take_turn"] = take_turn
        learning = ("fit", "learn", "observe")
    for name in learning:
        after(name, _check_metrics)


def _check_metrics(method: Agent | RewardModel, name: str, metrics: object, *_: object) -> None:
    if not isinstance(metrics, dict):
        raise ImitationError(
            f"{method.name}.{name} returned {one_line(metrics, 60)}. Return a dict of metrics."
        )
    for key, value in metrics.items():
        is_one = isinstance(value, Tensor) and value.numel() == 1
        if not (is_one or isinstance(value, int | float | np.number)):
            raise ImitationError(
                f"The metric {key} of {method.name}.{name} is {_shape(value)}. "
                "Give one number, such as its mean."
            )


def _check_actions(agent: Agent, name: str, actions: object, seen: Tensor, *_: object) -> None:
    shape = len(seen), agent.context.spaces.actions.size
    _check_shape(f"{agent.name}'s actions", actions, shape)


def _check_notes(model: RewardModel, name: str, notes: Mapping[str, Tensor], steps: Any) -> None:
    for key, values in notes.items():
        shape = *steps.terminated.shape, *np.shape(values)[2:]
        _check_shape(f"{model.name}'s notes {key}", values, shape)


def _check_shape(what: str, values: object, shape: tuple[int, ...]) -> None:
    if not isinstance(values, Tensor) or values.shape != shape:
        raise ImitationError(f"{what} are {_shape(values)}. Give a tensor of shape {shape}.")
    if not values.isfinite().all():
        raise ImitationError(f"{what} are NaN or infinite. Look for a log or a division of 0.")


def _shape(value: object) -> str:
    if isinstance(value, Tensor):
        return f"a tensor of shape {tuple(value.shape)}"
    return f"of type {type(value).__name__}"


def _check_reward(model: RewardModel, rollout: Transitions) -> None:
    """On a rollout, on its steps as one batch, and on the first of them alone."""
    columns, device = rollout.columns(), model.context.device
    rows = {name: values.reshape(-1, *values.shape[2:]) for name, values in columns.items()}
    parts = columns, rows, {name: values[:1] for name, values in rows.items()}
    before, paid = _prints(model), []
    for part in parts:
        steps = Transitions.from_columns(deepcopy(part), device)
        paid.append(rewards := model.reward(steps))
        _check_shape(f"{model.name}'s rewards", rewards, part["terminated"].shape)
        if list(_values(steps.columns())) != list(_values(part)):
            raise ImitationError(f"{model.name}'s reward writes into its transitions. Copy them.")
    if names := _differing(before, _prints(model)):
        raise ImitationError(
            f"Asking {model.name} for a reward changes its {', '.join(names)}. `forward` runs "
            "whenever a batch is drawn, so move that into `observe` or `annotate`."
        )
    whole, flat, alone = (rewards.flatten() for rewards in paid)
    if not (_is_close(whole, flat) and _is_close(whole[:1], alone)):
        raise ImitationError(
            f"{model.name} pays one step differently from call to call. `forward` must draw "
            "nothing, and must not read the other rows of its batch."
        )


@torch.no_grad()
def _check_saving(model: RewardModel, rollout: Transitions, path: Path) -> None:
    REWARD.save(path, model.function.pack())
    loaded = unpack(REWARD.load(path)).to(model.context.device)
    if not _is_close(loaded(rollout), model.function(rollout)):
        raise ImitationError(
            f"{model.name}'s saved reward pays differently from its live one. Keep all that "
            "`forward` reads in the function's arguments, parameters and buffers."
        )


def _is_close(first: Tensor, second: Tensor) -> bool:
    """Batches of other sizes round differently, most of all in distances."""
    return torch.allclose(first, second, rtol=1e-2, atol=1e-2)


def _prints(method: object) -> Prints:
    return {name: [*_values(value)] for name, value in vars(method).items() if name != "compiler"}


def _values(value: Any) -> Iterator[object]:
    if hasattr(value, "state_dict"):
        value = value.state_dict()
    if isinstance(value, Tensor):
        value = value.detach().cpu().numpy()
    if isinstance(value, np.ndarray | np.generic):
        yield value.tobytes()
    elif isinstance(value, int | float | str):
        yield repr(value)
    elif isinstance(value, Mapping | list | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _values(each)


def _differing(first: Prints, second: Prints) -> list[str]:
    return [name for name in first | second if first.get(name, []) != second.get(name, [])]
