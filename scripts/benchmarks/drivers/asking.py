"""Trains with an expert that is a function, or on as many steps of whole demonstrations.

usage: asking.py labels POLICY [overrides]
       asking.py corrections ENV_ID SEED [overrides]
       asking.py demonstrations ENV_ID SEED RUN_OF_CORRECTIONS [overrides]
"""

import json
import sys
from pathlib import Path
from typing import Any

from imitation import load_policy
from imitation.cli import main
from imitation.demos.native import save_demos
from imitation.envs import Environment
from imitation.runs.folder import RunFolder
from imitation.training.evaluation import RolloutWorker

sys.path.append(str(Path(__file__).parents[2]))
from benchmarks.supervisors import supervisor_of

COUNT = "corrected.json"


def demonstrated(env_id: str, seed: str, more_steps: int = 0) -> list[str]:
    """One episode, and then whole ones until they have that many steps. Returns their keys."""
    act, player = (
        supervisor_of(env_id).expert,
        RolloutWorker(Environment(env_id), int(seed), "shown"),
    )
    episodes: list[Any] = []
    while not episodes or sum(map(len, episodes[1:])) < more_steps:
        episodes += player.play(lambda seen: [act(seen[0])], 1, skip=len(episodes))
    save_demos(Path("shown.npz"), episodes)
    return ["env=gym", f"env.id={env_id}", "demos.path=shown.npz"]


def clone_as_many_steps(env_id: str, seed: str, run: RunFolder, overrides: list[str]) -> int:
    """With the same settings as that run, and as many updates."""
    config, steps = run.read_config(), json.loads((run.path / COUNT).read_text())
    agent = config["agent"]
    updates = round(agent["demo_updates"] + agent["updates_per_step"] * config["steps"])
    shared = ("batch_size", "learning_rate", "anneal_to", "weight_decay", "average_rate")
    same = [f"agent.updates={updates}", *(f"agent.{key}={agent[key]}" for key in shared)]
    return main(["train", "agent=bc", *demonstrated(env_id, seed, steps), *same, *overrides])


if __name__ == "__main__":
    expert: Any
    asking = ["train", "agent=dagger", "expert=__main__:expert"]
    match sys.argv[1:]:
        case ["labels", policy, *overrides]:
            expert = load_policy(policy).act
            sys.exit(main([*asking, *overrides]))
        case ["corrections", env_id, seed, *overrides]:
            expert = supervisor_of(env_id)
            code = main([*asking, *demonstrated(env_id, seed), *overrides])
            Path(COUNT).write_text(json.dumps(expert.corrected))
            sys.exit(code)
        case ["demonstrations", env_id, seed, run, *overrides]:
            sys.exit(clone_as_many_steps(env_id, seed, RunFolder(run), overrides))
        case _:
            sys.exit(__doc__)
