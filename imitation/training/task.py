"""What a run learns from and is judged on: an env, demonstrations, or both."""

from collections.abc import Sequence

import numpy as np
import torch

from imitation.data.spaces import Spaces
from imitation.demos.episodes import Episode
from imitation.demos.keys import DemoKeys
from imitation.demos.lessons import Lessons, split
from imitation.demos.pairs import Pairs
from imitation.demos.selection import Demonstrations, open_demos
from imitation.envs import Environment, NoEnvironment
from imitation.errors import ImitationError, one_line


class Task:
    def __init__(
        self,
        env: Environment | NoEnvironment,
        keys: DemoKeys,
        device: torch.device,
        policys_spaces: Spaces | None = None,
    ) -> None:
        """Without an env, the spaces are those of a policy that exists already, or the data's."""
        self.id, self.environment = env.id, env if isinstance(env, Environment) else None
        self.demonstrations = shown = open_demos(keys, self.environment)
        self.remarks: list[str] = []
        self.lessons: Lessons | None = None
        self.held_out: Pairs | None = None
        if shown:
            shown.refuse_errors()
        if isinstance(env, Environment):
            self.spaces = env.spaces
        elif policys_spaces:
            self.spaces = policys_spaces
            refuse_misfit(_with_actions(shown), policys_spaces)
        else:
            episodes = _with_actions(shown)
            actions = [np.asarray(episode.actions) for episode in episodes]
            self.spaces = env.spaces_of([episode.observations for episode in episodes], actions)
            if env.actions is None and self.spaces.discrete:
                self.remarks.append(
                    f"The actions are whole numbers, so count as {self.spaces.action_space}. "
                    "If they are amounts, use env.actions=continuous."
                )
        if shown:
            kept, held = split(shown.episodes, keys.held_out, self.environment is None)
            self.lessons = Lessons(kept, keys.stride, self.spaces, device)
            if held and self.lessons.has_actions:
                self.held_out = Pairs(held, 1, self.spaces, device)


def _with_actions(shown: Demonstrations | None) -> list[Episode]:
    if shown is None:
        raise ImitationError("With env=none there are only demonstrations. Give demos.path=FILE.")
    if shown.episodes[0].actions is None:
        raise ImitationError(
            f"{shown.path.name} has no actions, and without an env nothing else can be learned or "
            "scored. Name them with demos.fields.actions=KEY, or choose an env."
        )
    return shown.episodes


def refuse_misfit(episodes: Sequence[Episode], spaces: Spaces) -> None:
    for role in ("observations", "actions"):
        values, codec = np.asarray(getattr(episodes[0], role)), getattr(spaces, role)
        if not codec.accepts(values):
            shape = one_line(values.dtype.names or values.shape[1:], 80)
            raise ImitationError(
                f"The demonstrations' {role} have {'parts' if values.dtype.names else 'shape'} "
                f"{shape}, and the policy's have {codec}. Give a file like the one it learned from."
            )
