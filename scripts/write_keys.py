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
    """A row for each key and meaning, with the options that share it."""
    rows: dict[tuple[str, str, str], list[str]] = {}
    for option, path in files.items():
        for row in {row[0]: row for row in keys_in(path, group)}.values():
            rows.setdefault(row, []).append(option)
    lines = [f"## {title}", "", "| Key | Default | Meaning |" + " Options |" * bool(group)]
    lines.append("|---" * (3 + bool(group)) + "|")
    for key, value, comment in sorted(rows, key=lambda row: row[0]) if group else rows:
        options = f" {', '.join(rows[key, value, comment])} |" if group else ""
        lines.append(f"| `{key}` | `{value}` | {comment} |{options}")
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
