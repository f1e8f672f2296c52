"""A MkDocs hook for the site's pages that are not files of docs/."""

import runpy
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

import imitation

ROOT = Path(__file__).parents[1]
MOVED = {
    "index.md": "README.md",
    "contributing.md": "CONTRIBUTING.md",
    "changelog.md": "CHANGELOG.md",
}
INTRODUCTION = """\
# API reference

These names, with the members shown, keep working in every later release. [From Python](python.md)
shows how to train and load, and [Adding a method](extending.md) how to use the classes.
"""


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pages = {name: _moved(ROOT / source) for name, source in MOVED.items()}
    for name, content in (pages | {"api.md": _reference()}).items():
        files.append(File.generated(config, name, content=content))
    return files


def _moved(page: Path) -> str:
    text = page.read_text(encoding="utf-8").replace("](docs/", "](")
    return text.replace("](CONTRIBUTING.md", "](contributing.md").replace(
        "](CHANGELOG", "](changelog"
    )


def _reference() -> str:
    members = runpy.run_path(str(ROOT / "scripts" / "public_members.py"))["MEMBERS"]
    functions_first = sorted(imitation.__all__, key=lambda name: name[0].isupper())
    entries = (
        f"::: imitation.{name}\n    options:\n      members: {members.get(name, '').split()}\n"
        for name in functions_first
    )
    return "\n".join([INTRODUCTION, *entries])
