"""Record the bundled demonstrations again, from the experts in scripts/experts.

usage: python scripts/record_bundled.py [FOLDER]
"""

import sys
from contextlib import closing
from pathlib import Path

from imitation import load_policy
from imitation.cli.build import build_environment
from imitation.cli.composition import compose_config
from imitation.demos.episodes import mean_return
from imitation.demos.native import save_demos
from imitation.demos.selection import BUNDLED
from imitation.training.evaluation import Player

EXPERTS = Path(__file__).parent / "experts"
EPISODES = {
    "hopper": 5,
    "walker2d": 5,
    "halfcheetah": 5,
    "ant": 5,
    "cartpole": 5,
    "pendulum": 20,
}


def record(env: str, folder: Path) -> None:
    policy = load_policy(EXPERTS / f"{env}.safetensors")
    environment = build_environment(compose_config([f"env={env}"]))
    with closing(Player(environment, seed=0, purpose="recording")) as player:
        episodes = list(player.play(policy.act_on_batch, EPISODES[env]))
    save_demos(folder / f"{env}.npz", episodes)
    returns = ", ".join(f"{mean_return([episode]):.0f}" for episode in episodes)
    print(f"{env}: mean return {mean_return(episodes):.1f} ({returns})")


if __name__ == "__main__":
    for name in EPISODES:
        record(name, Path(sys.argv[1]) if len(sys.argv) > 1 else BUNDLED)
