"""Writes docs/keys.md from the values and comments in conf/."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from imitation.config.composition import CONF_DIR, group_options

PAGE = Path(__file__).parents[1] / "docs" / "keys.md"
GROUPS = ("agent", "guidance", "policy", "reward_model", "discriminator", "logger")
LINE = re.compile(r"( *)([a-z]\w*):\s*(.*?)\s*(?:# (.*))?")
FAMILIES = {
    "adversarial": ("airl", "gail", "gail_proximity", "gcl"),
    "bonuses": ("icm", "ngu", "rnd"),
}
INTRODUCTION = """\
# Keys

Written from conf/ by `python scripts/write_keys.py`. [Tuned layers](configuration.md#tuned-values)
change some of these defaults, and `imitate train --cfg job` prints those of a run.
Unless its row says otherwise, a `null` or `auto` is chosen by the run, mostly through
[its recipe](recipe.md#what-a-recipe-is), or means that there is none. A turn is the agent's or the
reward model's share of [one round](architecture.md#one-loop).

A default that only some options of a group have is followed by their names. Among those,
"adversarial" stands for `airl`, `gail`, `gail_proximity` and `gcl`, and "bonuses" for `icm`, `ngu`
and `rnd`.
"""


def keys_in(path: Path, group: str = "") -> Iterator[tuple[str, str, str]]:
    """Each key's name, value and comment."""
    text = path.read_text(encoding="utf-8").partition("\nhydra:")[0]
    for parent in re.findall(r"^defaults: \[(\w+), _self_\]", text, re.MULTILINE):
        yield from keys_in(path.with_stem(parent), group)
    prefix = [] if text.startswith("# @package _global_") or not group else [group]
    parents: list[str] = []
    for match in filter(None, map(LINE.fullmatch, text.splitlines())):
        indent, name, value, comment = match.groups()
        parents[len(indent) // 2 :] = [name]
        if value and name != "defaults":
            yield ".".join([*prefix, *parents]), value, comment or ""


def names(options: list[str], everyone: Collection[str]) -> str:
    """Some options of a group, in the shortest way to name them."""
    missing = [option for option in everyone if option not in options]
    for family, members in FAMILIES.items():
        if set(members) <= set(options):
            options = [family, *(option for option in options if option not in members)]
    return f"all but {missing[0]}" if len(missing) == 1 and len(options) > 3 else ", ".join(options)


def defaults(options_by_value: dict[str, list[str]], everyone: Collection[str]) -> str:
    """Each default with its options. Where all have the key, the usual one comes last, unnamed."""
    named = {value: f" ({names(each, everyone)})" for value, each in options_by_value.items()}
    if sum(map(len, options_by_value.values())) < len(everyone):
        return "; ".join(f"`{value}`{options}" for value, options in named.items())
    usual = max(options_by_value, key=lambda value: len(options_by_value[value]))
    others = [f"`{value}`{options}" for value, options in named.items() if value != usual]
    return "; ".join([*others, "else " * bool(others) + f"`{usual}`"])


def table(title: str, files: dict[str, Path], group: str = "", beside: Path | None = None) -> str:
    """A row for each key and meaning. Those that `beside` has too are only named."""
    known = set(keys_in(beside)) if beside else set()
    rows: dict[tuple[str, str], dict[str, list[str]]] = {}
    shared = []
    for option, path in files.items():
        for key, value, comment in {row[0]: row for row in keys_in(path, group)}.values():
            if (key, value, comment) in known:
                shared.append(f"`{key}`")
            else:
                rows.setdefault((key, comment), {}).setdefault(value, []).append(option)
    lines = [f"## {title}", "", "| Key | Default | Meaning |", "|---|---|---|"]
    for key, comment in sorted(rows, key=lambda row: row[0]) if group else rows:
        lines.append(f"| `{key}` | {defaults(rows[key, comment], files)} | {comment} |")
    if shared:
        lines += ["", f"As [above](#env), it also has {', '.join(shared)}."]
    return "\n".join(lines) + "\n"


def page() -> str:
    gym = CONF_DIR / "env" / "gym.yaml"
    tables = [table("The run", {"": CONF_DIR / "config.yaml"}), table("env", {"": gym})]
    for name in ("none", "robot"):
        tables.append(table(f"env={name}", {"": gym.with_stem(name)}, beside=gym))
    for group in GROUPS:
        files = {name: CONF_DIR / group / f"{name}.yaml" for name in group_options()[group]}
        tables.append(table(group, files, group))
    return "\n".join([INTRODUCTION, *tables])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
