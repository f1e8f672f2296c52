"""imitate evaluate"""

import json
import sys
from itertools import product
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from imitation.cli.options import COMMA_SEPARATED, call_with_options
from imitation.config.changes import env_grid, refuse_large
from imitation.data.arguments import Count, Size, Weight
from imitation.data.files import refuse_existing
from imitation.errors import ImitationError
from imitation.jobs.evaluations import Evaluation, saved_runs
from imitation.jobs.filming import clip_path, film
from imitation.runs.folder import Row, RunFolder
from imitation.runs.measures import counted, describe_result

Levels = Annotated[tuple[Weight, ...], COMMA_SEPARATED]
OTHER_ENV = (
    "A score of 1 is still the demonstrations' return, though an expert may earn more or less in "
    "the changed env. Compare returns there."
)


def main(arguments: list[str]) -> None:
    arguments = [each for each in arguments if each not in ("-m", "--multirun")]  # As for train.
    call_with_options(evaluate, arguments, overriding=("demos", "env"))


def evaluate(
    run: str,
    overrides: list[str],
    episodes: Size | None = None,
    seed: Count | None = None,
    format: Literal["text", "json"] = "text",
    video: Annotated[bool | Path, Field(union_mode="left_to_right")] = False,
    overwrite: bool = False,
    at: Annotated[tuple[Count, ...], COMMA_SEPARATED] | Literal["all"] = (),
    observation_noise: Levels = (),
    action_noise: Levels = (),
    out: Path | None = None,
) -> None:
    """usage: imitate evaluate run=RUN [episodes=N] [seed=S] [format=json] [video=true]

    Scores a run's policy, acting deterministically, under the env's own reward.
    With no other key it repeats the run's final evaluation.

    These change what is evaluated. Several values make a grid, and run= may be a whole sweep:
      at                 The snapshot nearest to this step, or all of them.
      env.KEY            A change to the env, such as +env.kwargs.g=7.
      observation_noise  The deviation of Gaussian noise on what the policy sees, in its own units.
      action_noise       The same on its actions, as a share of half their range. For discrete
                         actions it is the probability of a random one.
      out                A folder that keeps each result for `imitate report`.

    With demos.path=FILE it gives the policy's error on all of that file's actions instead, and
    needs no env. The file is read as the run's own was, unless other demos keys say otherwise.

    video=true films the first episode into the run's folder, with the learned reward, the
    discriminator's logit and the true reward on each frame. video=FILE names an .mp4 or a .gif,
    and overwrite=true lets it replace one.

    examples:
      imitate evaluate run=RUN episodes=50 format=json
      imitate evaluate run=RUN video=true
      imitate evaluate run=SWEEP +env.kwargs.g=7,13 action_noise=0,0.5 out=outputs/changed
      imitate evaluate run=RUN demos.path=other.parquet
    """
    of_demos = [each for each in overrides if each.lstrip("+~").startswith("demos")]
    envs = env_grid([each for each in overrides if each not in of_demos])
    noises = list(product(observation_noise or [None], action_noise or [None]))
    refuse_large(len(envs) * len(noises) * max(1, len(at) * (at != "all")))
    evaluations = [
        Evaluation(path, env, step, *noise, episodes, seed)
        for path in saved_runs(run)
        for step in (RunFolder(path).snapshot_steps() or [0] if at == "all" else at or [None])
        for env, noise in product(envs, noises)
    ]
    first = evaluations[0]
    if of_demos and (out or first.env_changes or first.conditions.keys() - {"at"}):
        raise ImitationError("On a file nothing is played. Leave out env keys, noise and out=.")
    if video and (evaluations[1:] or first.changes):
        raise ImitationError("video= films one run as it ended. Evaluate changes without it.")
    clip = (
        refuse_existing("video", clip_path(video), overwrite) if isinstance(video, Path) else None
    )
    for evaluation in evaluations:  # A mistake in a late cell should not wait for the earlier ones.
        _ = evaluation.config, evaluation.step, out and evaluation.folder_in(out)
    from imitation.jobs.judging import judge_on_file, judge_run

    notes = sys.stderr if format == "json" else sys.stdout
    for evaluation in evaluations:
        place, result = (
            judge_on_file(evaluation, of_demos) if of_demos else (None, judge_run(evaluation))
        )
        is_alone = first.run == evaluations[-1].run
        print(_line(evaluation, place or result["env"], result, format, is_alone), flush=True)
        if out:
            evaluation.save(result, evaluation.folder_in(out))
    if any(
        evaluation.is_zero_shot and evaluation.summary["reference_return"] is not None
        for evaluation in evaluations
    ):
        print(f"warning: {OTHER_ENV}", file=sys.stderr)
    if out:
        print(f"To compare them: imitate report runs={out}", file=notes)
    if video:
        print(f"wrote {film(first.run, clip or first.run / 'video', seed)}", file=notes)


def _line(evaluation: Evaluation, place: str, result: Row, format: str, is_alone: bool) -> str:
    method = evaluation.summary["method"]
    if format == "json":
        facts = {
            "method": method,
            "run": str(evaluation.run),
            "env_changes": evaluation.env_changes,
        }
        snapshot = {} if evaluation.step is None else {"at": evaluation.step}
        return json.dumps(facts | evaluation.conditions | snapshot | result)
    step = "" if evaluation.step is None else f" at step {evaluation.step:,}"
    changes = " ".join(each for each in evaluation.changes if not each.startswith("at="))
    what = f"{method}{step} on {place}{f' with {changes}' * bool(changes)}"
    episodes, text = counted([result["episodes"]], "episode"), describe_result(result, count=False)
    return f"{'' if is_alone else f'{evaluation.run}: '}{what}, {episodes}: {text}"
