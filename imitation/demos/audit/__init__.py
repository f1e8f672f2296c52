"""The last stage: what is wrong with episodes, and how it can be repaired."""

import numpy as np

from imitation.demos.audit import continuity, endings, values
from imitation.demos.audit.findings import Audit, Target
from imitation.demos.episodes import Recording
from imitation.demos.keys import DemoKeys


@np.errstate(all="ignore")
def audit(recording: Recording, target: Target | None, keys: DemoKeys) -> Audit:
    """A check that fails makes those which rely on it meaningless."""
    result = Audit(recording, target, keys, recording.episodes)
    for code, message in recording.findings.items():
        result.report(code, "info", message)
    values.check_shapes(result)
    is_finite = values.check_finite(result)
    if keys.terminated is None and recording.has_boundaries:
        endings.check(result)
    if is_finite:
        values.check_actions(result)
        values.check_observations(result)
        continuity.check(result)
    return result
