"""Record the bundled demonstrations again, from the policies in scripts/experts.

usage: python scripts/record_bundled.py [FOLDER]
"""

import sys
from contextlib import closing
from pathlib import Path

from imitation import Episode, load_policy
from imitation.config.composition import compose_config
from imitation.config.inputs import build_environment
from imitation.demos.episodes import mean_return
from imitation.demos.native import save_demos
from imitation.demos.selection import BUNDLED
from imitation.training.evaluation import RolloutWorker

EXPERTS = Path(__file__).parent / "experts"
EPISODES = {
    **dict.fromkeys(("hopper", "walker2d", "halfcheetah", "ant", "cartpole"), 5),
    **dict.fromkeys(("pendulum", "mountaincar", "acrobot"), 20),
    "pendulum_ranked": 10,
}
"""Of each policy. A folder holds several, named by their env steps, and the best comes first."""


def record(name: str, folder: Path) -> None:
    several = sorted((EXPERTS / name).glob("*.safetensors"), key=lambda path: -int(path.stem))
    environment = build_environment(compose_config([f"env={name.partition('_')[0]}"]))
    groups: list[list[Episode]] = []
    with closing(RolloutWorker(environment, seed=0, purpose="recording")) as player:
        for path in several or [EXPERTS / f"{name}.safetensors"]:
            actor = load_policy(path).act_on_batch
            skip = len(groups) * EPISODES[name]
            groups.append(list(player.play(actor, EPISODES[name], skip)))
    groups.sort(key=lambda group: mean_return(group) or 0.0, reverse=True)
    episodes = [episode for group in groups for episode in group]
    save_demos(folder / f"{name}.npz", episodes)
    returns = ", ".join(f"{mean_return([episode]):.0f}" for episode in episodes)
    print(f"{name}: mean return {mean_return(episodes):.1f} ({returns})")


if __name__ == "__main__":
    for name in EPISODES:
        record(name, Path(sys.argv[1]) if len(sys.argv) > 1 else BUNDLED)
