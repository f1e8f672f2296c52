"""What is measured. A section is a function that gives the settings of one table."""

from collections.abc import Callable, Iterator, Sequence

from benchmarks.jobs import Job
from benchmarks.plan import Plan, Setting
from benchmarks.sections import (
    ablation,
    asking,
    environments,
    goals,
    methods,
    motion,
    others,
    quality,
    race,
    recipe,
    recovery,
    robots,
    sooner,
    speed,
    switches,
    tools,
)

SECTIONS: dict[str, Callable[[Plan], Iterator[Setting]]] = {
    section.__name__: section
    for section in (
        *(recipe.main, recipe.data, recipe.states, recipe.untuned, recipe.closeness),
        ablation.ablation,
        *(quality.mixtures, quality.unlabelled),
        *(motion.tracking, motion.commands, motion.pushes, motion.style),
        *(goals.goals, goals.goal_policies, goals.door, goals.pusht, goals.pixels),
        *(race.peer, sooner.release, sooner.release_clones, sooner.cores, tools.slow),
        *(speed.throughput, speed.products, speed.limit),
        *(methods.unguided, methods.published),
        *(methods.methods, methods.fixed, others.others, recovery.recovery, switches.switches),
        *(asking.other_experts, asking.corrections, tools.latency),
        *(environments.pong, environments.pong_games),
        *(environments.hardcore, environments.humanoid),
        *(environments.ported, methods.pairings),
        robots.clones,
        *(tools.reading, tools.cameras, tools.launchers, tools.report),
    )
}


def jobs_of(plan: Plan, names: Sequence[str]) -> list[Job]:
    """By seed. Jobs that two sections share are run once, and so is what a job comes after."""
    settings = [setting for name in names for setting in SECTIONS[name](plan)]
    jobs = {each.folder: each for s in settings for job in s.jobs for each in job.chain()}
    return sorted(jobs.values(), key=lambda job: (job.alone, job.folder.name))


def measured(plan: Plan, name: str) -> list[Setting]:
    return [setting for setting in SECTIONS[name](plan) if setting.results()]
