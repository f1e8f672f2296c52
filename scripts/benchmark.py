"""Measure every figure of docs/results.md, and draw its plots.

Run it again after an interruption: finished jobs are kept, and the rest start afresh.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.figures import draw_figures
from benchmarks.jobs import run_all
from benchmarks.plan import Plan
from benchmarks.sections import SECTIONS, jobs_of
from benchmarks.tables import fill_in, make_tables

from imitation.demos.selection import BUNDLED
from imitation.errors import ImitationError

DOCS = Path(__file__).parents[1] / "docs"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--demos", type=Path, default=BUNDLED, help="a folder of ENV.npz files (default: bundled)")
    add("--episode", type=int, default=1, help="which episode of each file to imitate, from 1")
    add("--extra", type=Path, help="a folder of files named ENV-LABEL.*, to try whole and thinned")
    add("--motion", type=Path, help="a folder of robots and their clips: h1, a1 and tienkung")
    add("--out", type=Path, default=Path("outputs/benchmark"))
    add("--only", nargs="*", choices=SECTIONS, default=[*SECTIONS], help="the sections to measure")
    add("--seeds", type=int, help="at most this many seeds of a setting")
    add("--jobs", type=int, default=2, help="jobs at a time, each on one core")
    add("--set", nargs="+", default=[], metavar="KEY=VALUE", help="overrides for every run")
    add("--docs", action="store_true", help="write the tables and plots into docs/")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    plan = Plan(
        options.out.resolve(),
        options.demos,
        options.episode,
        options.extra,
        options.seeds,
        options.set,
        options.motion and options.motion.resolve(),
    )
    failed = run_all(jobs_of(plan, options.only), options.jobs)
    tables = make_tables(plan, options.only)
    text = "".join(f"## {name}\n\n{table}\n\n" for name, table in tables.items())
    (plan.out / "results.md").write_text(text, encoding="utf-8")
    print(text)
    draw_figures(plan, options.only, plan.out)
    if options.docs:
        fill_in(DOCS / "results.md", tables)
        draw_figures(plan, options.only, DOCS / "figures")
    if failed:
        sys.exit(f"error: {len(failed)} jobs failed, and are in no table. See {failed[0].output}.")


if __name__ == "__main__":
    try:
        main()
    except ImitationError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("Interrupted. The same command continues.")
