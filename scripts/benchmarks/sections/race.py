"""The race against the main peer, from one demonstration of Hopper."""

from collections.abc import Iterator

from benchmarks.peers import Peer
from benchmarks.plan import DRIVERS, FEW, GUIDED, PEER, UNGUIDED, Plan, Setting
from benchmarks.sections.recipe import task

CROSSING_EPISODES = 5  # Of the evaluations that time a score of 0.9, ours and the peer's.
PEER_ROUND = 4096


def peer(plan: Plan) -> Iterator[Setting]:
    if "hopper" in plan.episodes:
        limits = [500 * PEER_ROUND, 10 * PEER_ROUND, CROSSING_EPISODES]
        yield peer_gail(plan, "hopper", limits, seeds=1)
        timed = [*task(plan, "hopper"), f"schedule.episodes={CROSSING_EPISODES}"]
        yield plan.train("hopper, timed", UNGUIDED, [*timed, "experiment=gail"], FEW)
        yield plan.train("hopper, timed", GUIDED, timed, FEW)


def peer_gail(plan: Plan, row: str, limits: list[int], seeds: int) -> Setting:
    peer = Peer("imitation", plan.out / "peers" / "imitation")
    command = [*peer.command, DRIVERS / "peer_gail.py", plan.episodes["hopper"], "{seed}", *limits]
    return plan.setting(row, PEER, command, seeds, peer.install)
