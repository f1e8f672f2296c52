"""An inspection, and its page and files."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from imitation.errors import ImitationError, one_line
from imitation.inspection import figures, findings
from imitation.inspection.inputs import Input, Number
from imitation.inspection.probes import Map, centres, reliance
from imitation.inspection.steps import Payer, Side
from imitation.report.output import Output
from imitation.report.tables import Table
from imitation.runs.folder import Row

VERSION = 1
FIGURES = ["rewards", "episode", "inputs", "map", "true"]
FILES = ["inspection.json", "steps.csv", "inputs.csv", "map.csv"]
PAID = {
    **{"episodes": "Episodes", "steps": "Steps", "mean": "Mean", "std": "Std"},
    **{"return": "Return", "true_return": "True return"},
}
ENDINGS = {
    **{"episodes": "Episodes", "terminated": "Terminated", "last_step": "Last step"},
    **{"value_of_ending": "Ending", "value_of_going_on": "Going on"},
}
MEASURES = {
    "correlation": "Correlation over steps",
    "return_correlation": "Correlation over returns",
    "epic": "EPIC distance",
}


def open_output(folder: Path) -> Output:
    return Output(folder, "inspection", FIGURES, FILES)


@dataclass(frozen=True)
class Inspection:
    sides: list[Side]
    numbers: Row
    """What inspection.json holds."""
    map: Map | None

    @classmethod
    def of(
        cls,
        payer: Payer,
        every: Sequence[Side],
        inputs: Sequence[Input],
        axes: Sequence[Number | None],
        facts: Row,
    ) -> "Inspection":
        """An axis that is None becomes the number that the reward leans on most."""
        sides = [side for side in every if np.isfinite(side.rewards).all()]
        if not sides:
            raise ImitationError("This reward is NaN or infinite on every kind of episode.")
        notes = [*facts["notes"]]
        notes += [f"It has no value for some {s.name} steps." for s in every if s not in sides]
        described = {side.name: findings.describe_side(side, payer.gamma) for side in sides}
        truth, remark = findings.against_the_truth(payer, sides)
        shares = reliance(payer, sides, inputs)
        spare = [each for each in inputs if isinstance(each, Number) and each not in axes]
        spare.sort(key=lambda each: shares[each.name])
        x, y = (axis or (spare.pop() if spare else None) for axis in axes)
        found = Map.of(payer, sides, x, y) if x and y else None
        notes += [] if found else ["There is no map, since a step has no two numbers."]
        numbers = {"format_version": VERSION, **facts, "gamma": payer.gamma, **truth, **described}
        numbers |= {"inputs": shares, "map": found and [found.x.name, found.y.name]}
        numbers["warnings"] = list(findings.warnings(sides, described))
        return cls(sides, numbers | {"notes": [*notes, *filter(None, [remark])]}, found)

    def text(self) -> str:
        numbers, paid = self.numbers, self._by_side(PAID | ENDINGS)
        leaned = islice(((k, v) for k, v in numbers["inputs"].items() if v), 5)
        inputs = ", ".join(f"{one_line(name, 60)} {share:.2f}" for name, share in leaned)
        lines = [f"It leans on: {inputs}"] * bool(inputs)
        lines += [f"{name}: {value:.2f}" for name, value in self._measures().rows]
        lines += [*numbers["notes"], *(f"warning: {each}" for each in numbers["warnings"])]
        return "\n".join([self.title, "", paid.text(), "", *lines])

    @property
    def title(self) -> str:
        return one_line(f"The reward of {self.numbers['method']} on {self.numbers['env']}")

    def write(self, output: Output) -> None:
        numbers = self.numbers
        output.text("inspection.json", json.dumps(numbers, indent=2) + "\n")
        output.text("steps.csv", self._steps().csv())
        output.text("inputs.csv", Table(["Input", "Reliance"], [*numbers["inputs"].items()]).csv())
        if self.map:
            output.text("map.csv", _cells(self.map).csv())
        output.draw(self._figures())
        output.page(
            "inspection/inspection.html",
            self.title,
            numbers["warnings"],
            numbers=numbers,
            paid=self._by_side(PAID),
            endings=self._by_side(ENDINGS),
            measures=self._measures(),
        )

    def _figures(self) -> Iterator[tuple[str, Figure]]:
        yield "rewards", figures.draw_rewards(self.sides)
        yield "episode", figures.draw_episode(self.sides)
        yield "inputs", figures.draw_inputs(self.numbers["inputs"])
        if self.map:
            yield "map", figures.draw_map(self.map)
        if known := [side for side in self.sides if np.isfinite(side.true).all()]:
            yield "true", figures.draw_true(known)

    def _by_side(self, columns: dict[str, str]) -> Table:
        rows = [[s.name, *(self.numbers[s.name][key] for key in columns)] for s in self.sides]
        return Table(["", *columns.values()], rows)

    def _measures(self) -> Table:
        rows = [[name, self.numbers[key]] for key, name in MEASURES.items()]
        return Table(["Measure", "Value"], [row for row in rows if row[1] is not None])

    def _steps(self) -> Table:
        rows = [
            [side.name, number, step, *rewards]
            for side in self.sides
            for number, course in enumerate(side.courses)
            for step, rewards in enumerate(np.c_[course.rewards, course.true].tolist())
        ]
        return Table(["Side", "Episode", "Step", "Reward", "True reward"], rows)


def _cells(found: Map) -> Table:
    columns = [*np.meshgrid(centres(found.x_edges), centres(found.y_edges)), *found.layers.values()]
    return Table(
        ["x", "y", *found.layers], np.stack(columns, -1).reshape(-1, len(columns)).tolist()
    )
