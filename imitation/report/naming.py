"""What settings, tasks and metrics are called in print, and in which order they stand."""

import re
from collections.abc import Iterator, Sequence

from imitation.errors import ImitationError, one_line
from imitation.report.choices import Choices
from imitation.report.grouping import Seeds, Setting, grouped
from imitation.runs.measures import LABELS

ACRONYMS = (
    "airl bc bco csil ddpg dqn gail gcl icm mce ngu ot pdeil ppo pwil r2d2 red rnd sac sqil td3"
)
METHODS = {name: name.upper() for name in ACRONYMS.split()}
METHODS |= {"trex": "T-REX", "drex": "D-REX", "dagger": "DAgger", "iq": "IQ-Learn"}
METHODS |= {name: name.capitalize() for name in ("density", "preferences", "proximity")}
METHODS |= {"env": "True reward", "constant": "Constant reward", "saved": "Saved reward"}


class Names:
    """A user's label stands for a whole setting, task or metric, or for one part of a name."""

    def __init__(self, choices: Choices) -> None:
        self.labels = {key: one_line(text) for key, text in choices.labels.items()}
        self.order = choices.order

    def setting(self, setting: Setting) -> str:
        return self._joined(setting, "Default")

    def task(self, task: str) -> str:
        return self._joined(_parts(task), task)

    def key(self, key: str) -> str:
        """Of a metric or an axis."""
        words = key.removeprefix("env.kwargs.").removeprefix("evaluation.").replace("_", " ")
        return self.labels.get(key) or LABELS.get(key) or one_line(words)

    def place(self, setting: Setting) -> int:
        """In the user's order. What that does not name comes after it."""
        return self._place([" ".join(setting), self.setting(setting)], setting)

    def sorted(self, groups: Sequence[Seeds]) -> list[Seeds]:
        """By task, then by setting."""
        for name, own in grouped(
            groups, lambda g: (self.task(g.task), self.setting(g.setting))
        ).items():
            if len(own) > 1 and self.labels:
                raise ImitationError(
                    f"{own[0].label} and {own[1].label} would both be called {name[1]} on "
                    f"{name[0]}. Label them apart, or pool them with `ignore: [KEY]`."
                )
        tasks = list(dict.fromkeys(group.task for group in groups))
        tasks.sort(key=lambda task: self._place([task, self.task(task)], _parts(task)))
        return sorted(groups, key=lambda g: (tasks.index(g.task), self.place(g.setting)))

    def unused(self, groups: Sequence[Seeds], keys: Sequence[str | None]) -> Iterator[str]:
        known = {*keys, *LABELS, *self.labels.values()}
        for group in groups:
            known |= {group.label, *group.setting, self.setting(group.setting), group.metric}
            known |= {group.task, *_parts(group.task), self.task(group.task)}
        if unused := [name for name in (*self.labels, *self.order) if name not in known]:
            yield f"No setting, task or part of one is called: {'; '.join(dict.fromkeys(unused))}."

    def _place(self, wholes: Sequence[str], parts: Sequence[str]) -> int:
        places = (self.order.index(name) for name in (*wholes, *parts) if name in self.order)
        return next(places, len(self.order))

    def _joined(self, parts: Sequence[str], empty: str) -> str:
        if (whole := " ".join(parts)) in self.labels:
            return self.labels[whole] or empty
        texts = (self.labels.get(part, _readable(part)) for part in parts)
        return ", ".join(filter(None, texts)) or empty


def _parts(task: str) -> list[str]:
    return re.split(r" (?=\w+=)", task)


def _readable(part: str) -> str:
    """`gail+bc` is GAIL+BC, and `spectral_norm=false` is no spectral norm."""
    if change := re.fullmatch(r"([\w.]+)=((?:(?!: ).)*)", part):
        key, value = change[1].replace("_", " "), change[2]
        return {"true": key, "false": f"no {key}"}.get(value.lower(), f"{key} = {value}")
    name, colon, method = part.rpartition(": ")
    known = re.sub(r"[^ +()]+", lambda word: METHODS.get(word[0], word[0]), method)
    return name + colon + known
