"""A round of an agent that takes no env steps."""

from imitation.data.pacing import seconds_left
from imitation.training.builder import Builder

MOST_UPDATES_A_ROUND = 50  # Between looks at the schedule.


def update_offline(run: Builder) -> None:
    end = run.agent.offline_updates
    count = min(max(1, end // 50), MOST_UPDATES_A_ROUND, end - run.updates)
    with run.stopwatch.phase("agent"):
        for _ in range(count):
            progress = max(run.updates / end, run.time_used)
            run.averages.add("agent", run.agent.update_offline(progress))
            run.updates += 1
            if not seconds_left():
                break
