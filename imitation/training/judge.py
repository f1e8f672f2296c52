"""Judges a policy by all that a task offers: episodes in its env, and the demonstrations."""

import logging

from imitation.cloning import held_out_loss
from imitation.nets.policy import Policy
from imitation.runs.folder import Row
from imitation.task.task import Task
from imitation.training.evaluation import Anchors, Player, evaluate
from imitation.training.repeatability import repeatable

log = logging.getLogger(__name__)


class Judge:
    def __init__(self, task: Task, seed: int, anchors: Anchors) -> None:
        self.held_out, self.anchors = task.held_out, anchors
        self.player = task.environment and Player(task.environment, seed)
        self.closeness = task.closeness
        self.unchecked = task.environment.log_info if task.environment else ()

    def assess(self, policy: Policy, episodes: int, untaught: Policy | None = None) -> Row:
        """`untaught` stands in for it on the held-out episodes."""
        result: Row = {}
        if self.player:
            result |= evaluate(policy, self.player, episodes, self.anchors, self.closeness)
            for name in (name for name in self.unchecked if f"info/{name}" not in result):
                log.warning("No step so far had %s in its info. Check env.log_info.", name)
            self.unchecked = ()
        if self.held_out:
            with repeatable(threads=1):
                result["held_out_loss"] = held_out_loss(untaught or policy, self.held_out)
        return result

    def close(self) -> None:
        if self.player:
            self.player.close()
