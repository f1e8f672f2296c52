"""DAgger with experts that it was not tuned on, and with a supervisor that only corrects."""

import json
import sys
from collections.abc import Iterator

from benchmarks.cells import by_row, grid, markdown, spread
from benchmarks.jobs import Result
from benchmarks.plan import DRIVERS, FEW, FINAL_EVALUATION, GUIDED, Plan, Setting
from benchmarks.sections.motion import walker_by_its_reward
from benchmarks.sections.recipe import data

DRIVER = (sys.executable, DRIVERS / "asking.py")
OF_A_JOB = (*FINAL_EVALUATION, "seed={seed}", "hydra.run.dir=.")


def other_experts(plan: Plan) -> Iterator[Setting]:
    experts = {"SAC on the env's reward": walker_by_its_reward(plan)}
    for each in data(plan):
        if (each.row, each.column) == ("walker2d, berkeley", GUIDED):
            experts["The default on berkeley"] = each
    for row, trained in experts.items():
        expert, task = trained.jobs[0], ["env=gym", "env.id=Walker2d-v5"]
        command = [*DRIVER, "labels", expert.folder, *task, *plan.overrides, *OF_A_JOB]
        yield plan.setting(row, "DAgger", command, FEW).after(expert)


def corrections(plan: Plan) -> Iterator[Setting]:
    for env, seeds in (("Hopper-v5", FEW), ("InvertedDoublePendulum-v5", FEW), ("Walker2d-v5", 1)):
        command = [*DRIVER, "corrections", env, "{seed}", *plan.overrides, *OF_A_JOB]
        yield (corrected := plan.setting(env, "Corrections", command, seeds))
        command = [*DRIVER, "demonstrations", env, "{seed}", corrected.run, *OF_A_JOB]
        yield plan.setting(env, "Whole demonstrations", command, seeds).after(corrected)


def other_experts_table(settings: list[Setting]) -> str:
    """The expert's own return scores 1."""

    def cell(setting: Setting) -> str:
        expert = setting.jobs[0].after and setting.jobs[0].after.result()
        assert expert
        return spread([_score(each, expert.summary["return_mean"]) for each in setting.results()])

    return grid(settings, cell)


def corrections_table(settings: list[Setting]) -> str:
    """The first episode, which both have, scores 1."""
    rows = []
    for row, cells in by_row(settings).items():
        corrected = cells["Corrections"]
        files = [job.folder / "corrected.json" for job in corrected.jobs if job.done]
        counts = spread([json.loads(file.read_text()) for file in files], ",.0f")
        firsts = [each.summary["reference_return"] for each in corrected.results()]
        scores = [spread([*map(_score, each.results(), firsts)]) for each in cells.values()]
        rows.append([row, counts, *scores])
    return markdown(["", "Corrected steps", "Corrections", "Whole demonstrations"], rows)


def _score(result: Result, reference: float) -> float:
    low = result.summary["random_return"]
    return (result.summary["return_mean"] - low) / (reference - low)
