"""The race against the main peer, from one demonstration of Hopper."""

from collections.abc import Iterator

from benchmarks.peers import Peer
from benchmarks.plan import DRIVERS, PEER, Plan, Setting
from benchmarks.sections.sooner import on_one_core_and_two

CROSSING_EPISODES = 5  # Of the peer's evaluations, the first of which at 0.9 ends its run.
PEER_ROUND = 4096


def peer(plan: Plan) -> Iterator[Setting]:
    if "hopper" in plan.episodes:
        limits = [500 * PEER_ROUND, 10 * PEER_ROUND, CROSSING_EPISODES]
        yield peer_gail(plan, "hopper", limits, seeds=1)
        yield from on_one_core_and_two(plan, "hopper")


def peer_gail(plan: Plan, row: str, limits: list[int], seeds: int) -> Setting:
    peer = Peer("imitation", plan.out / "peers" / "imitation")
    command = [*peer.command, DRIVERS / "peer_gail.py", plan.episodes["hopper"], "{seed}", *limits]
    return plan.setting(row, PEER, command, seeds, peer.install)
