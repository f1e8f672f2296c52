"""imitate record"""

from contextlib import closing
from itertools import product
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator

from imitation.cli.options import call_with_options
from imitation.config.saved import saved_config
from imitation.data.arguments import Count, Share, Size
from imitation.data.files import refuse_existing
from imitation.errors import ImitationError
from imitation.runs.folder import RunFolder

COMMA_SEPARATED = BeforeValidator(lambda text: text.strip("[]").split(","))


def main(arguments: list[str]) -> None:
    call_with_options(record, arguments)


def record(
    run: Path,
    out: Path,
    episodes: Size = 10,
    seed: Count = 0,
    at: Annotated[tuple[Count, ...], COMMA_SEPARATED] = (),
    noise: Annotated[tuple[Share, ...], COMMA_SEPARATED] = (0.0,),
    overwrite: bool = False,
) -> None:
    """usage: imitate record run=RUN out=FILE [episodes=10] [seed=0] [at=STEPS,...] [noise=P,...]

    Records a run's policy, acting deterministically, as an .npz that demos.path reads.

      at         Use the policy of the checkpoints nearest to these env steps, not the final one.
      noise      The probability that an action is replaced by a uniformly random one.
      overwrite  true replaces an existing file.

    Each combination of `at` and `noise` gives `episodes` episodes, in the order given.

    examples:
      imitate record run=RUN out=expert.npz episodes=5
      imitate record run=RUN out=ranked.npz at=2000,4000,8000 episodes=3
    """
    out, folder = refuse_existing("out", out, overwrite), RunFolder(run)
    config, saved = saved_config(run), folder.snapshot_steps()
    from imitation.config.inputs import build_environment
    from imitation.data.streams import Stream
    from imitation.demos.episodes import Episode, mean_return
    from imitation.demos.native import save_demos
    from imitation.loading import load_policy
    from imitation.training.evaluation import Player

    if at and not saved:
        raise ImitationError(f"{run} has no snapshots of its policy. Leave out at=.")
    nearest = [min(saved, key=lambda steps: abs(steps - wanted)) for wanted in at]
    sources = {f"step {steps:,}": folder.snapshot(steps) for steps in nearest} or {"final": run}

    recorded: list[Episode] = []
    stream = Stream(seed, "noise")
    with closing(Player(build_environment(config), seed, purpose="recording")) as player:
        for (name, source), probability in product(sources.items(), noise):
            policy = load_policy(source)
            if probability and not policy.spaces.bounded:
                raise ImitationError("Random actions need finite bounds. Leave out noise=.")
            actor = policy.noisy(probability, stream)
            group = list(player.play(actor, episodes, skip=len(recorded)))
            print(f"{name} policy, noise {probability:g}: mean return {mean_return(group):,.1f}")
            recorded += group
    save_demos(out, recorded)
    print(f"{out}: {len(recorded)} episodes, {sum(map(len, recorded)):,} steps")
