"""Puts all runs of a task on one scale. Each was scored against its own demonstrations."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from imitation.report.grouping import Seeds, by_task, grouped, has_anchors
from imitation.report.runs import FoundRun
from imitation.runs.folder import Row

ANCHORS = ("random_return", "reference_return")
OWN = ("score", *ANCHORS)
"""A run that is scored anew keeps these, with `own_` before their names."""


class Scale(NamedTuple):
    random: float
    reference: float

    @classmethod
    def of(cls, run: FoundRun) -> "Scale":
        return cls(*(run.summary[key] for key in ANCHORS))

    @property
    def span(self) -> float:
        return self.reference - self.random

    def score(self, episode_return: float | None) -> float | None:
        return None if episode_return is None else (episode_return - self.random) / self.span


def on_one_scale(runs: Sequence[FoundRun]) -> list[FoundRun]:
    """That of the task's best demonstrations, so that poor ones earn no method a high score."""
    scored: dict[FoundRun, FoundRun] = {}
    for own in by_task([run for run in runs if run.began]).values():
        if scales := [Scale.of(run) for run in own if has_anchors(run)]:
            best = max(scales, key=lambda scale: (scale.reference, scale.random))
            scored |= {run: _rescored(run, best) for run in own if Scale.of(run) != best}
    return [scored.get(run, run) for run in runs]


def described(groups: Sequence[Seeds], only_rescored: bool = False) -> Iterator[str]:
    """A sentence for each task that has scores."""
    for task, own in grouped(groups, lambda group: group.task).items():
        runs = [run for group in own for run in group.runs]
        others = sum(map(is_rescored, runs))
        if has_anchors(runs[0]) and (others or not only_rescored):
            random, reference = map(as_text, Scale.of(runs[0]))
            text = f"On {task}, score 0 is a return of {random} and score 1 a return of {reference}"
            why = (
                f", that of the best demonstrations. {others} of its {len(runs)} runs had another "
                "scale or none, and got new scores from their returns"
            )
            yield f"{text}{why * bool(others)}."


def is_rescored(run: FoundRun) -> bool:
    return "own_score" in run.summary


def as_text(episode_return: float) -> str:
    return f"{episode_return:z,.0f}" if abs(episode_return) >= 100 else f"{episode_return:z.3g}"


def _rescored(run: FoundRun, scale: Scale) -> FoundRun:
    def anew(result: Row, prefix: str = "") -> Row:
        mean, spread, last = (
            result.get(prefix + key) for key in ("return_mean", "return_std", "last_score")
        )
        if last is not None:
            last = Scale.of(run).random + last * Scale.of(run).span
        spread = None if spread is None else spread / scale.span
        scores = {"score": scale.score(mean), "score_std": spread, "last_score": scale.score(last)}
        return result | {prefix + key: value for key, value in scores.items() if value is not None}

    own = {f"own_{key}": run.summary[key] for key in OWN}
    summary = anew(run.summary) | dict(zip(ANCHORS, scale, strict=True)) | own
    return replace(run, summary=summary, rows=[anew(row, "eval/") for row in run.rows])
