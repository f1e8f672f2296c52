"""imitate report"""

from pathlib import Path

from imitation.cli.options import call_with_options


def main(arguments: list[str]) -> None:
    call_with_options(report, arguments)


def report(runs: Path, out: Path | None = None) -> None:
    """usage: imitate report runs=DIR [out=DIR/report]

    Finds the runs under DIR and what varied among them, and groups their seeds. It writes learning
    curves, final scores, performance profiles and probabilities of improvement, as PDF, PNG, CSV,
    Markdown and LaTeX, and all of them as index.html. The sweep may still be running.

    example:
      imitate report runs=SWEEP
    """
    from imitation.report.writing import write_report

    runs = runs.expanduser()
    print(write_report(runs, (out or runs / "report").expanduser()))
