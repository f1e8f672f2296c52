"""An inspection, and its page and files."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from imitation.errors import ImitationError, one_line
from imitation.inspection import figures, findings
from imitation.inspection.inputs import Input, Number
from imitation.inspection.probes import Map, centres, reliance
from imitation.inspection.steps import Payer, Side
from imitation.report import page
from imitation.report.output import Output, styled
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
TEXTS = {
    "rewards": "The demonstrations, the run's policy acting deterministically, and uniformly "
    "random actions. A marker is the mean.",
    "episode": "The first episode of each. A marker is a termination.",
    "inputs": "How far the reward moves when one input takes its value from another step. At 0 the "
    "reward ignores it. At 1 it moves as far as the rewards of two steps lie apart.",
    "map": "A cell is the mean over the steps that lie in it, and is white without any. Setting "
    "the two inputs in real steps also shows states that no episode reached, or could reach.",
    "endings": "Ending is the discounted value of all that follows a termination, and going on "
    "that of earning the mean reward for ever. Where no episode terminated, the last step stands "
    "in for a termination. A time-out is no ending.",
    "true": "Correlations are Pearson's. EPIC is 0 for rewards that differ only by shaping, scale "
    "and offset, about 0.71 for unrelated ones, and 1 for opposite ones.",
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
        numbers, sides = self.numbers, self.sides
        output.text("inspection.json", json.dumps(numbers, indent=2) + "\n")
        output.text("steps.csv", self._steps().csv())
        output.text("inputs.csv", Table(["Input", "Reliance"], [*numbers["inputs"].items()]).csv())
        known = [side for side in sides if np.isfinite(side.true).all()]
        with styled():
            drawn = {
                "rewards": figures.draw_rewards(sides),
                "episode": figures.draw_episode(sides),
                "inputs": figures.draw_inputs(numbers["inputs"]),
                "map": self.map and figures.draw_map(self.map),
                "true": figures.draw_true(known) if known else None,
            }
            shown = {
                name: [page.paragraph(TEXTS[name]), output.figure(name, figure)] if figure else []
                for name, figure in drawn.items()
            }
        if self.map:
            output.text("map.csv", _cells(self.map).csv())
        if self._measures().rows:
            shown["true"].append(page.scrolling(self._measures().html()))
        paid, endings = (page.scrolling(self._by_side(keys).html()) for keys in (PAID, ENDINGS))
        sections = [
            ("Warnings", [page.paragraph(text, "warning") for text in numbers["warnings"]]),
            ("What it pays", [*shown["rewards"], paid]),
            ("Along an episode", shown["episode"]),
            ("What it leans on", shown["inputs"]),
            ("Over two inputs", shown["map"]),
            ("Ending an episode", [page.paragraph(TEXTS["endings"]), endings]),
            ("Against the true reward", shown["true"]),
            (
                "Notes",
                [*map(page.paragraph, numbers["notes"]), page.command("File", numbers["file"])],
            ),
        ]
        output.page(self.title, sections)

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
