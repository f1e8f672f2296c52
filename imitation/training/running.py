"""Runs the loop to its end, and between its rounds logs, evaluates and saves."""

import json
import logging
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from imitation.data.arguments import Width
from imitation.data.pacing import Phase, within
from imitation.errors import ImitationError, Interrupted
from imitation.monitoring.console import ProgressReport, logging_to
from imitation.monitoring.loggers import Logger
from imitation.nets.adoption import has_same_weights
from imitation.runs.folder import Row, RunFolder
from imitation.runs.measures import describe_result
from imitation.runs.settings import flattened
from imitation.training.algorithm import NestedAlgorithm
from imitation.training.deadline import heed_clock, in_time
from imitation.training.evaluation import Evaluator
from imitation.training.record import RunRecord
from imitation.training.repeatability import repeatable
from imitation.training.schedule import Schedule
from imitation.training.selection import Selection
from imitation.training.signals import holding_signals
from imitation.training.unread import UnreadKeys

log = logging.getLogger(__name__)

OF_THE_LAST = ("score", "closeness", "held_out_loss")


def train(
    algorithm: NestedAlgorithm,
    folder: Path,
    *,
    config: Row,
    recipe: Row,
    schedule: Schedule,
    logger: Logger,
    resume: bool,
    threads: Width,
    overrides: Sequence[str],
    started: float,
    quiet: bool,
    film: Callable[[Path], Path],
    swept: Collection[str],
) -> Row:
    """Run the algorithm to its budget, keeping a run's files in `folder`. Returns the summary.

    `config`, `recipe` and `overrides` are only recorded. Start-up began at the `perf_counter()`
    of `started`. A `quiet` run prints how it starts and ends, but not its progress. `film`
    makes a clip of the saved policy, for `schedule.video_every`. `swept` are the keys that vary
    between the jobs of its sweep.
    """
    files = RunFolder(folder)
    record = RunRecord(algorithm, files, logger, film)
    unread = UnreadKeys(algorithm, overrides, config, recipe["chosen"], swept)
    with closing(algorithm), ExitStack() as stack:
        if not resume:  # Before the folder is made, so that nothing is left of a refused run.
            unread.refuse_before_training()
        stack.enter_context(files.locked())
        stack.enter_context(repeatable(threads))
        if resume:
            record.reopen()
        else:
            files.make_room(config)
            record.begin(
                str(config["name"]), list(overrides), config["imitates"] or algorithm.offline
            )
        with logging_to(files.log):
            algorithm.stopwatch.count_startup(started)
            pretrained = record.restore()
            if pretrained:  # A run that has begun goes on, whatever it ignores.
                unread.pending = []
            record.summary |= recipe
            files.write_config(config)
            record.set_status("running")  # From here on, the folder holds a run.
            schedule, seconds = in_time(algorithm, schedule)
            left = seconds - (time.perf_counter() - started)
            with _reporting(record, unread, config, quiet), within(left):
                _run_rounds(record, schedule, unread, pretrained, quiet)
    return record.summary


def _run_rounds(
    record: RunRecord, schedule: Schedule, unread: UnreadKeys, pretrained: bool, quiet: bool
) -> None:
    algorithm, stopwatch = record.algorithm, record.algorithm.stopwatch
    evaluator = Evaluator(algorithm.task, algorithm.seed, record.anchors, algorithm.pool)
    stops = bool(algorithm.selection and algorithm.selection.keys.stop)
    progress = ProgressReport(algorithm.method, *algorithm.clock, stopwatch.seconds, quiet, stops)

    def log_evaluation(episodes: int) -> None:
        with stopwatch.phase("evaluation"):
            # Where there is no time for the policies along the way, there is none for the last.
            result = _assess_last(algorithm, evaluator, episodes) if schedule.episodes else {}
            if algorithm.finished:
                last = {f"last_{key}": result[key] for key in OF_THE_LAST if key in result}
                result = _assess_kept(algorithm, evaluator, episodes, result) | last
        record.log(result)
        if result:
            progress.evaluated(algorithm.clock.now, stopwatch.seconds, result)

    def due(before: int, every: int) -> bool:
        return not algorithm.finished and algorithm.clock.now // every > before // every

    described = _described_on_stop(record, evaluator, schedule.final_episodes)
    with closing(evaluator), progress, described, holding_signals() as signals:
        if not pretrained:
            algorithm.pretrain()
            unread.refuse_once_trained()
            if not algorithm.finished:
                log_evaluation(schedule.episodes)
                record.checkpoint()
        learning = Phase("learning")
        while not algorithm.finished:
            if signals.pending:
                record.checkpoint()
                signals.deliver()
            before = algorithm.clock.now
            algorithm.round()
            heed_clock(algorithm, learning.time_used)
            unread.refuse_once_trained()
            progress.advance(algorithm.clock.now, stopwatch.seconds)
            if due(before, schedule.evaluate_every):
                log_evaluation(schedule.episodes)
            elif due(before, schedule.log_every):
                record.log()
            if due(before, schedule.checkpoint_every):
                record.checkpoint()
            if schedule.video_every and due(before, schedule.video_every):
                record.checkpoint()
                record.film()
        record.checkpoint()
        signals.deliver()
        log_evaluation(schedule.final_episodes)
        if schedule.video_every:
            record.film()
        signals.deliver()


@contextmanager
def _described_on_stop(record: RunRecord, evaluator: Evaluator, episodes: int) -> Iterator[None]:
    """A stopped run's summary is of the policy that it saved."""
    try:
        yield
    except Interrupted as stop:
        is_saved = record.saved_at == record.algorithm.clock.now
        if is_saved and not stop.is_urgent and not record.is_described:
            record.set_status("interrupted")  # A kill may follow.
            with suppress(ImitationError):
                record.describe(_assess_kept(record.algorithm, evaluator, episodes))
        raise


def _assess_last(algorithm: NestedAlgorithm, evaluator: Evaluator, episodes: int) -> Row:
    return evaluator.assess(algorithm.agent.final_policy, episodes, algorithm.agent.untaught_policy)


def _assess_kept(
    algorithm: NestedAlgorithm, evaluator: Evaluator, episodes: int, last: Row | None = None
) -> Row:
    policy, step, loss = algorithm.kept
    if has_same_weights(policy, algorithm.agent.final_policy):
        return (last or _assess_last(algorithm, evaluator, episodes)) | {"kept_step": step}
    result = evaluator.assess(policy, episodes) | {"kept_step": step}
    return result if loss is None else result | {"held_out_loss": loss}


@contextmanager
def _reporting(record: RunRecord, unread: UnreadKeys, config: Row, quiet: bool) -> Iterator[None]:
    """Says how the run starts, and records how it ends."""
    summary, path = record.summary, record.folder.path
    log.info("%s (%s) on %s, in %s", summary["method"], summary["agent"], summary["env"], path)
    if config["device"] != "cpu":
        log.info("The networks are on %s.", summary["device"])
    log.log(logging.DEBUG if quiet else logging.INFO, "%s", _recipe(summary, flattened(config)))
    for finding in summary["demos_findings"]:
        log.warning("%(severity)s: %(code)s: %(message)s", finding)
    for remark in (*record.algorithm.remarks(), *unread.remarks):
        log.warning("%s", remark)
    try:
        record.logger.start(record.folder, summary, config)
        yield
    except (KeyboardInterrupt, SystemExit):
        record.end("interrupted")
        how = f"imitate train {record.folder.resume_argument}"
        if record.is_described:
            log.info("The saved policy has %s.", describe_result(summary))
        log.info("Stopped at %s. Continue: %s", _moment(record), how)
        raise
    except Exception as error:
        log.debug("The run failed.", exc_info=True)
        summary["error"] = str(error) or type(error).__name__
        with suppress(ImitationError):  # On a full disk this fails too, and would hide the cause.
            record.end("failed")
        log.info("Failed at %s. The last good checkpoint is in %s", _moment(record), path)
        raise
    record.end("finished")
    unit, now, _ = record.algorithm.clock
    log.info(
        "%s finished: %s after %s and %.0f s. The run is in %s",
        *(summary["method"], describe_result(summary), f"{now:,} {unit}"),
        *(summary["wall_seconds"], path),
    )
    if record.algorithm.is_out_of_time:
        log.info(
            "Its minutes ended it. Continue: imitate train %s minutes=N",
            record.folder.resume_argument,
        )
    if record.algorithm.selection and record.algorithm.keep == "best":
        log.info("%s", _choice(summary, record.algorithm.selection))
    elif record.algorithm.agent.kept and (step := summary["kept_step"]) < now:
        kept = f"It kept the policy of update {step:,}, whose held-out loss was least."
        last = summary["last_held_out_loss"]
        log.info("%s", kept if last is None else f"{kept} The last had {last:.3g}.")
    for failure in summary["diagnosis"]:
        log.warning("%(message)s", failure)


def _recipe(summary: Row, config: Row) -> str:
    """Each reason, with the values that were chosen for it. config.yaml has all the rest."""
    values: dict[str, list[str]] = {}
    config = config | {"reward_model": summary["reward_model"]}
    for key, chosen in summary["chosen"].items():
        if chosen["why"]:
            values.setdefault(chosen["why"], []).append(f"{key}={json.dumps(config[key])}")
    lines = (f"  {' '.join(each)}, since {why}".replace('"', "") for why, each in values.items())
    name = f"{summary['recipe']} recipe"
    return "\n".join([f"The {name} chose:", *lines]) if values else f"It follows the {name}."


def _choice(summary: Row, selection: Selection) -> str:
    step, score = summary["kept_step"], summary["last_score"]
    kept = f"the policy of step {step:,}" if step else "the policy that it began with"
    if selection.keys.by != "closeness":
        rate = f"{selection.keys.by.replace('_', ' ')} in validation, {selection.share:.2f},"
        return f"It kept {kept}, whose {rate} was the best."
    choice = f"It kept {kept}, which came closest to the demonstrations."
    if summary["last_closeness"] is None:
        return choice
    last = f"closeness {summary['last_closeness']:.2f}"
    last += "" if score is None else f" and score {score:.2f}"
    return f"{choice} The last had {last}."


def _moment(record: RunRecord) -> str:
    unit, now, _ = record.algorithm.clock
    return f"{unit.removesuffix('s')} {now}"
