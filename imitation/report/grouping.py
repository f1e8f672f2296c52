"""Finds what varied, and sorts runs into tasks and settings."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from imitation.data.nested import natural_order
from imitation.errors import ImitationError, one_line, suggestion
from imitation.report.runs import FoundRun
from imitation.report.statistics import interquartile_mean
from imitation.runs.measures import LOWER_IS_BETTER
from imitation.runs.settings import TASK_KEYS, by_key, command_line, differing_keys, is_incidental

IN_THE_METHOD = ("reward_model", "guidance", "agent", "env")
OF_THE_TASK = (*TASK_KEYS, "evaluation.observation_noise", "evaluation.action_noise")
NOT_PLAYED = ("held_out_loss", "wall_seconds", "env_steps", "updates", "kept_step")
MOST_EXTRA_KEYS, MOST_LISTED = 3, 5

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
Setting = tuple[str, ...]
"""The method, then whatever else sets it apart."""


@dataclass(frozen=True, eq=False)
class Seeds:
    """The seeds of one setting on one task."""

    task: str
    setting: Setting
    runs: list[FoundRun]
    metric: str
    """Unless chosen: the score, or else closeness or the return. With no env, the loss."""
    edited_keys: Sequence[str] = ()
    """In which its config differs from another group's with the same overrides."""

    @property
    def label(self) -> str:
        return " ".join(self.setting)

    @property
    def finished(self) -> list[FoundRun]:
        """One run a seed: the same seed twice is the same sample twice."""
        return list({run.summary["seed"]: run for run in self.runs if run.finished}.values())

    @property
    def results(self) -> np.ndarray:
        return np.array([run.final(self.metric) or 0 for run in self.finished], float)

    @property
    def episodes(self) -> list[int]:
        """How many each final result is the mean of. Empty for a metric that plays none."""
        played = [run.summary for run in self.finished if self.metric not in NOT_PLAYED]
        return [each["episodes"] for each in played if self.metric in each and each.get("episodes")]

    @property
    def merit(self) -> float:
        """Higher is better."""
        if not self.finished:
            return -np.inf
        sign = -1 if self.metric in LOWER_IS_BETTER else 1
        return sign * float(interquartile_mean(self.results))

    @property
    def command(self) -> str:
        if "evaluation" in self.runs[0].summary:
            return "\n".join(run.summary["evaluation"] for run in self.runs)
        seeds = sorted({run.summary["seed"] for run in self.runs})
        given = by_key(self.runs[0].summary["overrides"])
        overrides = [each for key, each in given.items() if key != "seed"]
        return command_line(["-m", *overrides, f"seed={','.join(map(str, seeds))}"])


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def find_groups(runs: Sequence[FoundRun]) -> list[Seeds]:
    runs = [run for run in runs if run.began]
    tasks = by_task(runs)
    label = _labeller(runs, tasks)
    groups = []
    for task, own in tasks.items():
        metric = _usual_metric([run for run in own if run.finished] or own)
        # The config decides what is one setting, so naming a default makes no new one.
        same = grouped(own, lambda run: (repr(sorted(_essence(run).items())), _identity(run)))
        for setting, alike in grouped(
            same.values(), lambda each: max(map(label, each), key=len)
        ).items():
            keys = differing_keys(*(_essence(each[0]) for each in alike))
            for extra, each in zip(_distinctions(alike, keys), alike, strict=True):
                groups.append(Seeds(task, (*setting, *extra), each, metric, keys))
    return sorted(groups, key=lambda group: (natural_order(group.task), natural_order(group.label)))


def _usual_metric(runs: Sequence[FoundRun]) -> str:
    """With demonstrations and no score, the env's reward may be only a placeholder."""
    if all(map(has_anchors, runs)):
        return "score"
    if runs[0].summary["env"] == "none":
        return "held_out_loss"
    can_rank = all(run.summary.get("expert_closeness") is not None for run in runs)
    return "closeness" if can_rank else "return_mean"


def _distinctions(alike: list[list[FoundRun]], keys: list[str]) -> list[Setting]:
    extras = [tuple(f"{k}={one_line(runs[0].config.get(k), 40)}" for k in keys) for runs in alike]
    if len(keys) <= MOST_EXTRA_KEYS and len(set(extras)) == len(extras):
        return extras
    return [(f"(config {number})",) for number in range(1, len(alike) + 1)]


def with_success(groups: Sequence[Seeds]) -> list[Seeds]:
    """Those whose env tells of success, measured by that. A run in which it never did has 0."""
    told = {g.task for g in groups for run in g.runs if _has(run, "success_rate")}
    own = (g for g in groups if g.task in told and all("success_rate" in r.summary for r in g.runs))
    return [replace(group, metric="success_rate") for group in own]


def expert_of(groups: Sequence[Seeds]) -> float | None:
    """The demonstrations' own result, if it is known and the same for all."""
    if (metric := groups[0].metric) == "score":
        return 1.0
    key = {"return_mean": "reference_return", "closeness": "expert_closeness"}.get(metric, "")
    values = {run.summary.get(key) for group in groups for run in group.runs}
    return values.pop() if len(values) == 1 else None


def measured_by(groups: Sequence[Seeds], metric: str) -> list[Seeds]:
    """Without the runs that lack it."""
    metric = {"return": "return_mean"}.get(metric, metric.removeprefix("eval/"))
    own = [
        replace(group, metric=metric, runs=runs)
        for group in groups
        if (runs := [run for run in group.runs if _has(run, metric)])
    ]
    if chosen := (with_success(groups) if metric == "success_rate" else own):
        return chosen
    runs = [run for group in groups for run in group.runs]
    rows = (row for run in runs for row in run.rows)
    known = {k.removeprefix("eval/") for row in rows for k, v in row.items() if v is not None}
    raise ImitationError(
        f"No run has logged metric={one_line(metric)}. {suggestion(metric, known)}"
    )


def _has(run: FoundRun, metric: str) -> bool:
    """An unfinished run may have a curve and no result."""
    return run.final(metric) is not None or (not run.finished and bool(run.points(metric)))


def has_anchors(run: FoundRun) -> bool:
    low, high = run.summary["random_return"], run.summary["reference_return"]
    return low is not None and high is not None and high > low


def _essence(run: FoundRun) -> dict[str, object]:
    return {key: value for key, value in run.config.items() if not is_incidental(key)}


def _identity(run: FoundRun) -> tuple[str, ...]:
    return tuple(run.summary[key] for key in ("name", "method", "agent"))


def by_task(runs: Sequence[FoundRun]) -> dict[str, list[FoundRun]]:
    tasks: dict[str, list[FoundRun]] = {}
    for env, own in grouped(runs, lambda run: run.summary["env"]).items():
        configs = [
            {k: v for k, v in run.config.items() if k.startswith(OF_THE_TASK)} for run in own
        ]
        keys = differing_keys(*configs)
        for run, config in zip(own, configs, strict=True):
            changes = [
                f"{key.rpartition('.')[2]}={config[key]}"
                for key in keys
                if config.get(key) not in (None, [])
            ]
            tasks.setdefault(one_line(" ".join([env, *changes])), []).append(run)
    return tasks


def _labeller(
    runs: Sequence[FoundRun], tasks: dict[str, list[FoundRun]]
) -> Callable[[FoundRun], Setting]:
    """Only what varies within a task sets settings apart: each task has its own demos.path."""
    varied = {
        key: None
        for own in tasks.values()
        for key in differing_keys(*(run.overrides for run in own))
        if not (is_incidental(key) or key in IN_THE_METHOD or key.startswith(TASK_KEYS))
    }
    endings = [key.rpartition(".")[2] for key in varied]
    counts = {key: _long_lists(key, runs) for key in varied}
    agents_vary = len({agent for _, method, agent in map(_identity, runs) if agent != method}) > 1

    def label(run: FoundRun) -> Setting:
        name, method, agent = _identity(run)
        parts = [method, *[f"({agent})"] * (agents_vary and agent != method)]
        if name != f"{method}-{agent}-{run.summary['env']}":
            parts = [f"{name}:", *parts]
        changes = ["zero-shot"] * ("evaluation.trained_on" in run.config)
        changes += [f"at={run.config['evaluation.at']}"] if "evaluation.at" in run.config else []
        for key, ending in zip(varied, endings, strict=True):
            if key in run.overrides:
                value = run.overrides[key].partition("=")[2]
                value = counts[key].get(value, value)
                if type(number := run.config.get(key)) in (int, float):  # 1e-3 is 0.001.
                    value = f"{number:.12g}"
                changes.append(f"{ending if endings.count(ending) == 1 else key}={value}")
        return tuple(one_line(part) for part in (" ".join(parts), *changes))

    return label


def _long_lists(key: str, runs: Sequence[FoundRun]) -> dict[str, str]:
    """What stands for each in a name: its length, and a number if others are as long."""
    values = {run.overrides.get(key, "").partition("=")[2] for run in runs}
    lists = sorted(v for v in values if v.startswith("[") and v.count(",") >= MOST_LISTED)
    return {
        value: f"[{count} values{f', list {number}' * (len(alike) > 1)}]"
        for count, alike in grouped(lists, lambda value: value.count(",") + 1).items()
        for number, value in enumerate(alike, 1)
    }
