"""imitate record"""

from contextlib import closing
from pathlib import Path

from imitation.cli.options import call_with_options
from imitation.data.arguments import Count, Size
from imitation.errors import ImitationError


def main(arguments: list[str]) -> None:
    call_with_options(record, arguments)


def record(
    run: Path, out: Path, episodes: Size = 10, seed: Count = 0, overwrite: bool = False
) -> None:
    """usage: imitate record run=RUN out=FILE [episodes=10] [seed=0] [overwrite=true]

    Records a run's policy, acting deterministically, as an .npz that demos.path reads.
    """
    from imitation.cli.build import build_environment
    from imitation.cli.saved import saved_config
    from imitation.demos.episodes import mean_return
    from imitation.demos.native import save_demos
    from imitation.loading import load_policy
    from imitation.training.evaluation import Player

    out = out.expanduser()
    if out.exists() and not overwrite:
        raise ImitationError(f"{out} exists already. Choose another out=, or add overwrite=true.")
    environment, policy = build_environment(saved_config(run)), load_policy(run)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ImitationError(f"Cannot make {out.parent}: {error.strerror}. Change out=.") from error
    with closing(Player(environment, seed, purpose="recording")) as player:
        recorded = list(player.play(policy.act_on_batch, episodes))
    save_demos(out, recorded)
    steps = sum(map(len, recorded))
    print(f"{out}: {episodes} episodes, {steps:,} steps, mean return {mean_return(recorded):,.1f}")
