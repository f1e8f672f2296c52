"""imitate inspect"""

import json
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from imitation.data.arguments import Count


def inspect(
    run: Path,
    out: Path | None = None,
    episodes: Annotated[int, Field(ge=1, le=1000)] = 10,
    seed: Count | None = None,
    x: str | None = None,
    y: str | None = None,
    format: Literal["text", "json"] = "text",
) -> None:
    """usage: imitate inspect run=RUN [out=RUN/inspection] [episodes=10] [x=INPUT] [y=INPUT]

    Shows what a run's reward pays the expert, the policy and random actions, which inputs it leans
    on, what it pays for ending an episode, and how near it is to the env's own reward. It writes
    index.html, each figure as PDF and PNG, and the numbers as inspection.json and CSV files.

      run       A run's folder, or a reward file in it, such as AIRL's unshaped_reward.safetensors.
      episodes  How many of each kind it looks at.
      seed      Of the episodes that it plays. By default they start as the run's evaluations do.
      x, y      The axes of the map, such as observations.2 and actions.0. By default they are the
                two that the reward leans on most.
      format    json prints inspection.json.

    example:
      imitate inspect run=RUN x=observations.0 y=observations.2
    """
    from imitation.inspection.writing import open_output
    from imitation.jobs.inspecting import inspect_run

    path = run.expanduser()
    folder = path.parent if path.is_file() else path
    inspection = inspect_run(folder, path, episodes, seed, x, y)
    inspection.write(output := open_output((out or folder / "inspection").expanduser()))
    if format == "json":
        print(json.dumps(inspection.numbers))
    else:
        print(f"{inspection.text()}\nThe inspection is {output.index}")
