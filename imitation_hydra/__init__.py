"""Starts the `imitate` command. It lies outside `imitation`, which another project may replace."""

import sys
from importlib import metadata


def clash() -> str | None:
    """What to say if PyPI's `imitation` is installed too."""
    try:
        version = metadata.version("imitation")
    except metadata.PackageNotFoundError:
        return None
    return (
        f"PyPI's imitation {version} is installed beside imitation-hydra. They are different "
        "projects with one import name, so each hides or overwrites the other's files. Give each "
        "its own environment, or `pip uninstall imitation imitation-hydra` and install one again."
    )


def main() -> int:
    if message := clash():
        print(f"error: {message}", file=sys.stderr)
        return 1
    from imitation import cli

    return cli.as_process()
