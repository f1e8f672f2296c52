"""Holds a run to the expert that it began with."""

import shlex
from copy import deepcopy
from dataclasses import replace

from imitation.agents import DAgger
from imitation.config.inputs import PERSON, Config
from imitation.envs import Environment, NoEnvironment
from imitation.errors import ImitationError
from imitation.experts.functions import FunctionExpert
from imitation.experts.keeping import keep_expert, open_kept_expert
from imitation.experts.opening import open_expert
from imitation.experts.recognizing import gave_the_labels
from imitation.runs.folder import RunFolder
from imitation.training import NestedAlgorithm
from imitation.training.checkpoints import load_checkpoint
from imitation.training.evaluation import Actor


def expert_of(
    config: Config, env: Environment | NoEnvironment, resumed: RunFolder | None
) -> Actor | None:
    if config["expert"] in (None, PERSON) or not isinstance(env, Environment):
        return None
    if resumed and resumed.keeps_an_expert():
        return open_kept_expert(resumed, env)
    statistics = config["vecnormalize"]
    expert = open_expert(str(config["expert"]), env, statistics and str(statistics))
    return replace(expert, may_abstain=True) if isinstance(expert, FunctionExpert) else expert


def bind_to_expert(
    algorithm: NestedAlgorithm, run: RunFolder, config: Config, resume: bool
) -> None:
    """The run gets a copy. A function has none, and must give the labels again at each resume."""
    agent = algorithm.agent
    if not isinstance(agent, DAgger) or (resume and run.keeps_an_expert()):
        return
    expert = agent.context.expert
    assert expert is not None
    with run.locked():
        if not resume:
            run.refuse_if_used(config)
        # Whether a supervisor steps in may depend on what it has seen before.
        elif (saved := load_checkpoint(run)) and not saved["algorithm"]["agent"].get(
            "is_supervised"
        ):
            replay = deepcopy(algorithm.replay)
            replay.load_state_dict(saved["algorithm"]["replay"])
            if not gave_the_labels(expert, replay, agent.context.spaces):
                raise ImitationError(
                    f"The expert {config['expert']} no longer answers as it did in {run.path}. "
                    "Add expert= with the original, or start a new run from this one's policy "
                    f"with {shlex.quote(f'init={run.path}')}."
                )
        keep_expert(expert, run)
