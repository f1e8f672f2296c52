"""A run's own copy of its expert, since the original may be trained further, moved or replaced."""

import shutil
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from imitation.data.files import replacing, write_text, writing
from imitation.data.storage import POLICY
from imitation.envs import Environment
from imitation.experts.opening import PolicyExpert, open_expert
from imitation.experts.stable_baselines import StableBaselinesExpert
from imitation.runs.folder import RunFolder
from imitation.training.evaluation import Actor

STATISTICS = "vecnormalize.pkl"
MODULES = "modules.txt"  # Those of the user's, which define the policy's networks.


def keep_expert(expert: Actor, run: RunFolder) -> None:
    """The policy or the zip is written last, so a copy that has one is whole."""
    shutil.rmtree(run.expert, ignore_errors=True)  # Of a run that was refused.
    if not isinstance(expert, PolicyExpert | StableBaselinesExpert):
        return
    with writing(run.expert):
        run.expert.mkdir()
    if isinstance(expert, PolicyExpert):
        names = {type(network).__module__ for network in expert.policy.modules()}
        if own := [name for name in names if name.partition(".")[0] not in ("imitation", "torch")]:
            write_text(run.expert / MODULES, "\n".join(sorted(own)))
        POLICY.save(run.expert_policy, expert.policy.pack())
        return
    if expert.statistics_file:
        _copy(expert.statistics_file, run.expert / STATISTICS)
    _copy(expert.path, run.expert_zip)


def open_kept_expert(run: RunFolder, environment: Environment) -> Actor:
    if run.expert_zip.exists():
        statistics = run.expert / STATISTICS
        given = str(statistics) if statistics.exists() else "none"
        return open_expert(str(run.expert_zip), environment, given)
    if (modules := run.expert / MODULES).exists():
        for name in modules.read_text(encoding="utf-8").split():
            with suppress(ImportError):  # If it is needed, loading says so.
                import_module(name)
    return open_expert(str(run.expert_policy), environment)


def _copy(source: Path, target: Path) -> None:
    with replacing(target) as temporary:
        shutil.copyfile(source, temporary)
