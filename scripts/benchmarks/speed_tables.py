"""The tables of steps a second, and of where the time goes."""

from statistics import median

from benchmarks.cells import by_row, markdown
from benchmarks.plan import Setting
from benchmarks.sections.speed import OURS

TRAINING_PHASES = ("training", "acting", "simulator", "reward", "agent")
SHARES = {
    "Start-up": ("startup",),
    "Warm start": ("pretrain",),
    "Simulator": ("simulator",),
    "Acting": ("acting",),
    "Updates": ("reward", "agent"),
    "Validation": ("choosing",),
    "Evaluation": ("evaluation",),
}


def throughput_table(settings: list[Setting]) -> str:
    rows = []
    for row, cells in by_row(settings).items():
        if OURS in cells:
            ours = _speed(cells.pop(OURS))
            for name, theirs in ((name, _speed(setting)) for name, setting in cells.items()):
                rows.append([row, name, f"{theirs:,.0f}", f"{ours:,.0f}", f"{ours / theirs:.2f}"])
    return markdown(["", "Peer", "Its steps a second", "Ours", "Ratio"], rows)


def limit_table(settings: list[Setting]) -> str:
    rows = []
    for row, cells in by_row(settings).items():
        if len(cells) == 2:
            results = cells[OURS].results()
            total = sum(result.seconds for result in results)
            shares = {
                name: sum(result.summary["seconds"].get(p, 0) for result in results for p in phases)
                / total
                for name, phases in SHARES.items()
            }
            speeds = [f"{_speed(setting):,.0f}" for setting in cells.values()]
            rest = 1 - sum(shares.values())
            rows.append([row, *speeds, *(f"{share:.0%}" for share in (*shares.values(), rest))])
    return markdown(["", "Bare steps a second", "Training", *SHARES, "Other"], rows)


def _training_seconds(phases: dict[str, float]) -> float:
    return sum(phases.get(name, 0.0) for name in TRAINING_PHASES)


def _speed(setting: Setting) -> float:
    summaries = [result.summary for result in setting.results()]
    return median(s["env_steps"] / _training_seconds(s["seconds"]) for s in summaries)
