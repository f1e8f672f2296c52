"""Opens a run's reward, and gathers the episodes that an inspection looks at."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from imitation.config.inputs import build_env_or_none
from imitation.config.saved import saved_config
from imitation.data.storage import REWARD
from imitation.envs import Environment
from imitation.errors import ImitationError, NoRewardError
from imitation.inspection.inputs import inputs_of, number_called
from imitation.inspection.steps import Payer, Side
from imitation.inspection.writing import Inspection
from imitation.jobs.judging import own_task
from imitation.nets.stored import unpack
from imitation.rewards.function import RewardFunction
from imitation.runs.folder import RunFolder
from imitation.task.task import Earlier
from imitation.training.evaluation import Actor, Beginner, RolloutWorker, random_actor
from imitation.training.repeatability import repeatable


@repeatable(threads=1)
def inspect_run(
    run: Path, path: Path, episodes: int, seed: int | None, x: str | None, y: str | None
) -> Inspection:
    """`path` is the run's folder, or one of its reward files."""
    summary, file = RunFolder(run).read_summary(), REWARD.locate(path)
    if "evaluation" in summary:
        raise ImitationError(f"{run} holds an evaluation. Give the folder of its run.")
    config = saved_config(run)
    if not (content := REWARD.load(file)).get("used", True):
        raise NoRewardError(
            f"{run} only cloned, and used no reward. Choose a run such as one of reward_model=gail."
        )
    function = unpack(content)
    assert isinstance(function, RewardFunction)
    payer = Payer(function, summary["gamma"] if "gamma" in summary else config["agent"]["gamma"])
    inputs = inputs_of(function.spaces, summary.get("demos_columns") or {})
    axes = [number_called(v, k, inputs) if v else None for k, v in (("x", x), ("y", y))]
    if x and axes[0] is axes[1]:
        raise ImitationError("x= and y= are the same input. Choose two.")
    env, earlier, sides, notes = build_env_or_none(config), Earlier.read(run), [], []
    try:
        dataset = own_task(run, config, env, earlier).dataset
    except ImitationError as error:  # The demonstrations need not have come along with the run.
        if not isinstance(env, Environment):
            raise
        dataset, notes = None, [f"The expert is left out. {error}"]
    if dataset and dataset.columns:
        dataset, notes = None, ["The expert is left out, since its file has only some columns."]
    if shown := [each for each in (dataset.episodes if dataset else ()) if each.num_transitions]:
        sides.append(Side.of("expert", shown[:episodes], len(shown[:episodes]), payer))
    if isinstance(env, Environment):
        sides += _played(env, earlier, summary["seed"] if seed is None else seed, episodes, payer)
    facts = {key: summary[key] for key in ("method", "env")} | {"file": str(file.absolute())}
    return Inspection.of(payer, sides, inputs, axes, facts | {"notes": notes})


def _played(
    env: Environment, earlier: Earlier, seed: int, episodes: int, payer: Payer
) -> Iterator[Side]:
    actors: dict[str, Actor | Beginner] = {
        "policy": earlier.policy,
        "random": random_actor(env, seed),
    }
    with closing(RolloutWorker(env, seed)) as worker:
        for name, actor in actors.items():
            yield Side.of(name, worker.play(actor, episodes), episodes, payer)
