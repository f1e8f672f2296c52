"""The policies for robots, as clones of PushT's human demonstrations."""

import sys
from collections.abc import Iterator

from benchmarks.plan import DRIVERS, FINAL_EVALUATION, Plan, Setting
from benchmarks.sections.goals import CLONING, pusht_task

AS_LONG = ["agent.updates=16000", "agent.batch_size=256", "agent.learning_rate=2.5e-3"]
FLOWS_NETWORK = [
    *("policy=rnn", "policy.recurrent_size=null", "policy.hidden_sizes=[256,256,256]"),
    *("policy.history=2", "policy.chunk=16"),
]
POLICIES = {
    "flow": ["policy=flow"],
    "diffusion": ["policy=diffusion"],
    "regression": AS_LONG,
    "regression of chunks": [*AS_LONG, "agent.anneal_to=0", *FLOWS_NETWORK],
}


def clones(plan: Plan) -> Iterator[Setting]:
    for name, keys in POLICIES.items() if (task := pusht_task(plan)) else ():
        keys = [*task, *CLONING, *keys, *FINAL_EVALUATION, "schedule.final_episodes=1"]
        clone = plan.train(f"pusht, {name}", "clone", keys, 1)
        command = [sys.executable, DRIVERS / "pusht.py", clone.run]
        yield plan.setting(name, "pusht", command, 1).after(clone)
