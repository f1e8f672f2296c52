"""Keeps a run's folder and its logger up to date."""

import logging
import uuid
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from imitation.data.files import writing
from imitation.data.storage import CHECKPOINT, POLICY, REWARD
from imitation.errors import ImitationError
from imitation.monitoring.curve import draw_curve
from imitation.monitoring.early_warning import EarlyWarning
from imitation.monitoring.loggers import Logger
from imitation.monitoring.provenance import git_commit, versions
from imitation.monitoring.reward_means import reward_means
from imitation.runs.diagnosis import diagnose
from imitation.runs.folder import Row, RunFolder
from imitation.runs.measures import OF_MOTION
from imitation.runs.settings import flattened
from imitation.training.algorithm import NestedAlgorithm
from imitation.training.checkpoints import load_checkpoint
from imitation.training.evaluation import RANDOM_EPISODES, ReferenceReturns
from imitation.verifying.quality import check_returns

log = logging.getLogger(__name__)

RESULTS = (
    *("episodes", "return_mean", "return_std", "length_mean", "score", "score_std"),
    *("success_rate", "inferred_success_rate", "held_out_loss", "closeness", "closeness_std"),
    *("kept_step", "last_score", "last_closeness", "last_held_out_loss"),
)


class RunRecord:
    def __init__(
        self,
        algorithm: NestedAlgorithm,
        folder: RunFolder,
        logger: Logger,
        film: Callable[[Path], Path],
    ) -> None:
        self._film: Callable[[Path], Path] | None = film
        self.algorithm, self.folder, self.logger = algorithm, folder, logger
        self.summary: Row = {}
        self.warning = EarlyWarning(folder)
        self.saved_at: int | None = None
        self.is_described = False
        """Whether the summary has the results of the policy that is saved."""

    @property
    def anchors(self) -> ReferenceReturns:
        return ReferenceReturns(self.summary["random_return"], self.summary["reference_return"])

    def begin(self, name: str, overrides: list[str], follows_demos: bool) -> None:
        algorithm, demos = self.algorithm, self.algorithm.demonstrations
        task, reference = algorithm.task, demos.reference_return if demos else None
        simulator, closeness = task.environment, task.closeness
        episodes = task.allowance.random_episodes(RANDOM_EPISODES)
        anchors = (
            ReferenceReturns.measure(simulator, reference, episodes, algorithm.pool)
            if simulator
            else ReferenceReturns(None, reference)
        )
        if demos and not demos.choice and follows_demos and anchors.random_return is not None:
            check_returns(demos.audit, len(demos.episodes), anchors.random_return)
        method, agent, env = algorithm.method, algorithm.agent.name, task.id
        self.summary = {
            "name": name,
            "id": uuid.uuid4().hex[:12],
            "method": method,
            "agent": agent,
            "reward_model": algorithm.reward_model.name,
            "env": env,
            "gamma": algorithm.agent.gamma,
            "action_size": task.spaces.actions.size,
            "discrete_actions": task.spaces.discrete,
            "seed": algorithm.seed,
            "overrides": overrides,
            **dict.fromkeys(RESULTS),
            "expert_closeness": closeness.of_expert if closeness and closeness.ranks else None,
            "inferred_goal": task.goal_in_words,
            **asdict(anchors),
            "demos_path": demos and str(demos.path),
            "demos_digest": demos and demos.digest,
            "demos_checksum": demos and demos.checksum,
            "demos_columns": demos and demos.recording.columns,
            "demos_episodes": demos and len(demos.episodes),
            "demos_choice": demos and demos.choice_checksum,
            "demos_findings": [each.describe() for each in demos.audit.findings] if demos else [],
            "demos_repairs": demos.repairs if demos else [],
            "versions": versions(),
            "git_commit": git_commit(),
        }
        if demos and demos.keys.path is not None:
            self.folder.keep_demos(demos.path)

    def reopen(self) -> None:
        self.summary = self.folder.read_summary()
        self.summary.pop("error", None)
        self._forget_results()
        if (demos := self.algorithm.demonstrations) is None:
            return
        demos.refuse_other_reading(self.summary, self.folder.kept_demos())
        self.summary["demos_path"] = str(demos.path)

    def restore(self) -> bool:
        """Load the checkpoint. False if the run has none yet, and so starts from the beginning."""
        self.folder.remove_unfinished_files()
        if (saved := load_checkpoint(self.folder)) is None:
            self.folder.rewind_metrics(0)
            return False
        self.algorithm.load_state_dict(saved["algorithm"])
        self.algorithm.stopwatch.load_state_dict(saved["stopwatch"])
        self.folder.rewind_metrics(saved["metrics_bytes"])
        return True

    def checkpoint(self) -> None:
        algorithm = self.algorithm
        with algorithm.stopwatch.phase("checkpoint"):
            with writing(self.folder.snapshots):
                self.folder.snapshots.mkdir(exist_ok=True)
            self.saved_at = algorithm.clock.now
            POLICY.save(self.folder.policy, algorithm.kept.policy.pack())
            snapshot = self.folder.snapshot(algorithm.clock.now)
            POLICY.save(snapshot, algorithm.agent.final_policy.pack())
            implied = algorithm.agent.stored()
            for name, function in (implied or algorithm.reward_model.stored()).items():
                content = function.pack() | {"used": algorithm.rewarded or bool(implied)}
                REWARD.save(self.folder.path / f"{name}.safetensors", content)
            content = {
                "algorithm": algorithm.state_dict(),
                "stopwatch": algorithm.stopwatch.state_dict(),
                "metrics_bytes": self.folder.sync_metrics(),
            }
            # Last, so a resumed run lacks none of the above.
            CHECKPOINT.save(self.folder.checkpoint, content, self.folder.previous_checkpoint)

    def film(self) -> None:
        """Of the last checkpoint. A failure is told once, and never ends the run."""
        if self._film is None:
            return
        steps = self.algorithm.clock.now
        self.folder.videos.mkdir(exist_ok=True)
        try:
            with self.algorithm.stopwatch.phase("video"):
                self.logger.video(self._film(self.folder.videos / str(steps)), steps)
        except ImitationError as error:
            log.warning("%s\nTraining goes on without clips.", error)
            self._film = None

    def log(self, result: Row | None = None) -> None:
        """One row: the averages since the last one, and an evaluation's result if there is one."""
        algorithm = self.algorithm
        paid = algorithm.reward_model, algorithm.replay, algorithm.task.dataset
        row = {
            **self._clocks(),
            "wall_seconds": algorithm.stopwatch.seconds,
            **{f"eval/{key}": value for key, value in (result or {}).items()},
            **algorithm.averages.pop(),
            **(reward_means(*paid) if algorithm.rewarded else {}),
            **{f"seconds/{key}": value for key, value in algorithm.stopwatch.phases.items()},
        }
        self.folder.append_metrics(row)
        self.logger.log(row)
        if result and algorithm.finished:
            self.describe(result)
        if result:
            self.set_status("running")
        if not algorithm.finished:
            self.warning.consider(self.summary, algorithm.env_steps)

    def describe(self, result: Row) -> None:
        """With the results of the policy that is saved. Those along the way are another's."""
        self.summary |= result
        self.is_described = True

    def _forget_results(self) -> None:
        logged = [key for key in self.summary if key.startswith(("info/", *OF_MOTION))]
        self.summary |= dict.fromkeys([*RESULTS, *logged])

    def set_status(self, status: str) -> None:
        stopwatch = self.algorithm.stopwatch
        self.summary |= {
            "status": status,
            "out_of_time": self.algorithm.is_out_of_time,
            "device": str(self.algorithm.device),
            "compiled": self.algorithm.compiler.has_updated,
            **self._clocks(),
            "wall_seconds": stopwatch.seconds,
            "seconds": dict(stopwatch.phases),
        }
        self.folder.write_summary(self.summary)

    def _clocks(self) -> Row:
        algorithm = self.algorithm
        updates = {"updates": algorithm.updates} if algorithm.offline else {}
        return {"env_steps": algorithm.env_steps, **updates}

    def end(self, status: str) -> None:
        title = f"{self.summary['method']} ({self.summary['agent']}) on {self.summary['env']}"
        try:
            rows = self.folder.read_metrics()
            config = flattened(self.folder.read_config())
            is_finished = status == "finished"
            self.summary["diagnosis"] = diagnose(self.summary, rows, config) if is_finished else []
            try:
                draw_curve(self.folder.curve, rows, title)
            finally:
                self.set_status(status)
        finally:
            self.logger.finish(self.summary)
