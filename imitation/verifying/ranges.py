"""Whether a file's numbers lie where the env's do. This also judges what no step moves."""

import numpy as np

from imitation.data.nested import as_rows
from imitation.data.outliers import tamed
from imitation.demos.audit.findings import Audit, counted
from imitation.demos.audit.statistics import sample
from imitation.demos.edits import override
from imitation.demos.episodes import column
from imitation.verifying.dynamics import Verdict
from imitation.verifying.messages import ANYWAY
from imitation.verifying.readings import FACTORS
from imitation.verifying.survey import Survey

MARGIN, OFTEN = 0.1, 0.01  # Of a column's bounds, and of the steps. Many an env strays a little.
OTHER_UNIT = 8  # Times the env's size, or a part of it.
STANDARDISED = 2  # A standardised column's size is within this factor of 1.
LEAST_EPISODES = 5  # With fewer, a goal may lie near zero by chance.


def check(audit: Audit, survey: Survey, verdict: Verdict) -> None:
    _check_actions(audit, survey, verdict)
    if not survey.is_numeric or verdict.predictor is None:
        return
    rows = as_rows(np.concatenate(column(sample(audit.episodes), "observations"))).astype(float)
    own = survey.openings if verdict.predictor.is_simulator else survey.longer_play
    seen = np.vstack([survey.starts, own.steps.after])
    # Where an expert may go, random play does not show. What no action moves, it does.
    codec = survey.spaces.observations
    has_no_judge = ~np.isfinite(codec.high - codec.low) & (not verdict.predictor.usable.any())
    is_given = (verdict.predictor.motion == 0) | has_no_judge
    # A contact that random play seldom makes seems not to move, and shows no size either.
    has_size = (np.ptp(seen, axis=0) > 0) & (np.median(abs(seen), axis=0) > 0)
    if not _check_sizes(audit, tamed(rows), tamed(seen), is_given & has_size):
        return
    if _check_bounds(audit, rows, seen, survey) and not verdict.is_reproduced:
        _check_starts(audit, seen)


def _check_actions(audit: Audit, survey: Survey, verdict: Verdict) -> None:
    """A policy's outputs before clipping overshoot the bounds, but not mostly and many times."""
    codec, arrays = survey.spaces.actions, column(sample(audit.episodes), "actions")
    if not arrays or verdict.is_reproduced or not np.isfinite([codec.low, codec.high]).all():
        return
    rows = as_rows(np.concatenate(arrays))
    beyond = np.maximum(codec.low - rows, rows - codec.high) > 2 * (codec.high - codec.low)
    if beyond.mean() > 0.5:
        most = float(f"{abs(tamed(rows)).max():.3g}")
        seen = "Most actions lie far outside the env's bounds, so they have another unit"
        example = override("rescale_actions", [-most, most])
        fix = f"Give the range that stands for the bounds, as in {example}"
        audit.report("actions_rescaled", "error", f"{seen}. {fix}. {ANYWAY}")


def _check_sizes(audit: Audit, rows: np.ndarray, seen: np.ndarray, judged: np.ndarray) -> bool:
    theirs, ours = (np.sqrt(np.square(each).mean(axis=0)) for each in (rows, seen))
    is_small = (OTHER_UNIT * theirs < ours) & (theirs > 0) & (len(audit.episodes) >= LEAST_EPISODES)
    # A contact that random play rarely makes is no larger when an expert makes it often.
    is_large = (theirs > OTHER_UNIT * ours) & (abs(rows).max(axis=0) > 2 * abs(seen).max(axis=0))
    columns = np.flatnonzero(judged & (is_large | is_small))
    if not len(columns):
        return True
    at = columns[0]
    size = f"about {theirs[at]:.3g} in size, and the env's about {ours[at]:.3g}"
    seen_in = f"The numbers in column {at} of the observations are {size}"
    if np.mean(abs(np.log(theirs[theirs > 0])) < np.log(STANDARDISED)) > 0.75:
        _refuse(audit, f"{seen_in}. Most columns are about 1 in size")
        return False
    factors = dict(audit.keys.scale_columns)
    lacks = np.log(ours / theirs)
    if (judged & (np.sign(lacks) == np.sign(lacks[at])) & (abs(lacks) > 1)).sum() == judged.sum():
        # A whole file has one unit, and its columns differ only in how far the expert moves.
        columns, lacks[:] = np.flatnonzero(judged), np.median(lacks[judged])
    for at in columns.tolist():
        in_file = audit.keys.columns.index(at) if audit.keys.columns else at
        unit = min(FACTORS, key=lambda each: abs(np.log(each) - lacks[at]))
        factors[in_file] = float(f"{unit * factors.get(in_file, 1):.6g}")
    fix = override("scale_columns", [[*each] for each in sorted(factors.items())])
    audit.report("other_units", "error", f"{seen_in}. If their unit differs, use {fix}. {ANYWAY}")
    return False


def _check_bounds(audit: Audit, rows: np.ndarray, seen: np.ndarray, survey: Survey) -> bool:
    codec = survey.spaces.observations
    low, high = np.minimum(codec.low, seen.min(axis=0)), np.maximum(codec.high, seen.max(axis=0))
    margin = MARGIN * np.where(np.isfinite(high - low), high - low, np.ptp(seen, axis=0)) + 1e-6
    is_honest = (low == codec.low) & (high == codec.high) & (high > low)
    outside = ((rows < low - margin) | (rows > high + margin)).mean(axis=0) * is_honest
    if outside.max() <= OFTEN:
        return True
    at, count = outside.argmax(), counted((outside > OFTEN).sum(), "column")
    span = f"column {at} runs from {rows[:, at].min():.3g} to {rows[:, at].max():.3g}"
    bounds = f"not within {low[at]:.3g} to {high[at]:.3g}"
    _refuse(audit, f"The observations leave the env's space in {count}: {span}, {bounds}")
    return False


def _check_starts(audit: Audit, seen: np.ndarray) -> None:
    firsts = as_rows(np.concatenate([each.observations[:1] for each in sample(audit.episodes)]))
    span, usual = np.ptp(seen, axis=0), np.median(firsts, axis=0)
    apart = np.maximum(seen.min(axis=0) - usual, usual - seen.max(axis=0))
    is_far = (span > 0) & (apart > span)
    if np.count_nonzero(is_far) >= max(2, np.count_nonzero(span) / 3):
        at = np.argmax(is_far * apart / (span + 1e-30))
        seen_at = f"column {at} begins at {usual[at]:.3g}, and the env's at {seen[0, at]:.3g}"
        _refuse(audit, f"The episodes begin far from any state that the env showed: {seen_at}")


def _refuse(audit: Audit, seen: str) -> None:
    fix = "If they were normalised, record them again. For other units, use demos.scale_columns"
    audit.report("observations_out_of_range", "error", f"{seen}. {fix}. {ANYWAY}")
