"""imitate report"""

from pathlib import Path
from typing import Literal

from imitation.runs.finding import listed


def report(
    runs: str,
    out: Path | None = None,
    metric: str | None = None,
    statistic: Literal["iqm", "mean"] | None = None,
    x: str | None = None,
    config: Path | None = None,
) -> None:
    """usage: imitate report runs=DIR|[A,B,...] [out=DIR/report] [metric=KEY] [config=FILE.yaml]

    Finds the runs in these folders or patterns, and what varied among them, and groups their seeds.
    It writes learning curves, final results and comparisons as PDF, PNG, CSV, Markdown and LaTeX,
    all of them as index.html, and their data as runs.csv and curves.csv. A sweep may still be
    running. For more than one folder, out= is outputs/report by default.

    other keys:
      metric     Any that the runs logged, such as closeness or agent/entropy. By default the score.
      statistic  iqm, with a bootstrap interval, or mean, with the seeds' standard deviation.
      x          Also draw the final results against this key, such as demos.episodes.
      config     A YAML file with those keys, and with labels, order, only, without, ignore, width.

    examples:
      imitate report runs=SWEEP
      imitate report 'runs=[SWEEP,RUN]' metric=closeness statistic=mean
    """
    from imitation.report.choices import Choices
    from imitation.report.writing import write_report

    choices = Choices.read(config, metric=metric, statistic=statistic, x=x)
    first, *others = places = listed(runs) or ["."]
    home = Path(first).expanduser()
    out = out or (home if home.is_dir() and not others else Path("outputs")) / "report"
    print(write_report(places, out.expanduser(), choices))
