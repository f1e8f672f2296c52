"""imitate evaluate"""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from imitation.cli.options import call_with_options
from imitation.config.saved import saved_config
from imitation.data.arguments import Count, Size
from imitation.data.files import refuse_existing
from imitation.jobs.filming import clip_path, film
from imitation.runs.folder import RunFolder
from imitation.runs.measures import describe_result


def main(arguments: list[str]) -> None:
    call_with_options(evaluate, arguments, overriding=("demos",))


def evaluate(
    run: Path,
    overrides: list[str],
    episodes: Size | None = None,
    seed: Count | None = None,
    format: Literal["text", "json"] = "text",
    video: Annotated[bool | Path, Field(union_mode="left_to_right")] = False,
    overwrite: bool = False,
) -> None:
    """usage: imitate evaluate run=RUN [episodes=N] [seed=S] [format=json] [video=true]

    Scores a run's policy, acting deterministically, under the env's own reward.
    Without `episodes` and `seed` it repeats the run's final evaluation.

    With demos.path=FILE it gives the policy's error on all of that file's actions instead, and
    needs no env. The file is read as the run's own was, unless other demos keys say otherwise.

    video=true films the first episode into the run's folder, with the learned reward, the
    discriminator's logit and the true reward on each frame. video=FILE names an .mp4 or a .gif,
    and overwrite=true lets it replace one.

    examples:
      imitate evaluate run=RUN episodes=50 format=json
      imitate evaluate run=RUN video=true
      imitate evaluate run=RUN demos.path=other.parquet
    """
    config, summary = saved_config(run), RunFolder(run).read_summary()
    out = clip_path(video) if isinstance(video, Path) else None
    out = refuse_existing("video", out, overwrite) if out else RunFolder(run).path / "video"
    from imitation.jobs.judging import judge_on_file, judge_run

    if overrides:
        place, result = judge_on_file(run, config, overrides)
    else:
        place, result = summary["env"], judge_run(run, config, episodes, seed)
    if format == "json":
        print(json.dumps({"method": summary["method"], **result}))
    else:
        print(f"{summary['method']} on {place}, {result['episodes']} episodes: ", end="")
        print(describe_result(result | {"episodes": None}))
    if video:
        print(f"wrote {film(run, out, seed)}", file=sys.stderr if format == "json" else sys.stdout)
