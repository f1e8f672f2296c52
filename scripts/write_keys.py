"""Writes docs/keys.md from the values and comments in conf/."""

import re
from collections.abc import Iterator
from pathlib import Path

from imitation.config.composition import CONF_DIR, group_options

PAGE = Path(__file__).parents[1] / "docs" / "keys.md"
GROUPS = ("agent", "guidance", "policy", "reward_model", "discriminator", "logger")
LINE = re.compile(r"( *)([a-z]\w*):\s*(.*?)\s*(?:# (.*))?")
INTRODUCTION = """\
# Keys

Written from conf/ by `python scripts/write_keys.py`. [Tuned layers](configuration.md#tuned-values)
change some of these defaults, and `imitate train --cfg job` prints those of a run.
A default that only some options of a group have is followed by their names.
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


def table(title: str, files: dict[str, Path], group: str = "") -> str:
    """A row for each key and meaning, with each default and the options that have it."""
    rows: dict[tuple[str, str], dict[str, list[str]]] = {}
    for option, path in files.items():
        for key, value, comment in {row[0]: row for row in keys_in(path, group)}.values():
            rows.setdefault((key, comment), {}).setdefault(value, []).append(option)
    lines = [f"## {title}", "", "| Key | Default | Meaning |", "|---|---|---|"]
    for key, comment in sorted(rows, key=lambda row: row[0]) if group else rows:
        defaults = (
            f"`{value}`" + f" ({', '.join(options)})" * (len(options) < len(files))
            for value, options in rows[key, comment].items()
        )
        lines.append(f"| `{key}` | {'; '.join(defaults)} | {comment} |")
    return "\n".join(lines) + "\n"


def page() -> str:
    tables = [table("The run", {"": CONF_DIR / "config.yaml"})]
    tables.append(table("env", {"": CONF_DIR / "env" / "gym.yaml"}))
    tables.append(table("env=none", {"": CONF_DIR / "env" / "none.yaml"}))
    tables.append(table("env=robot", {"": CONF_DIR / "env" / "robot.yaml"}))
    for group in GROUPS:
        files = {name: CONF_DIR / group / f"{name}.yaml" for name in group_options()[group]}
        tables.append(table(group, files, group))
    return "\n".join([INTRODUCTION, *tables])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
