"""The frozen reward of an earlier run."""

from dataclasses import dataclass
from pathlib import Path

from imitation.data.storage import REWARD
from imitation.errors import ImitationError, NoRewardError
from imitation.nets.stored import import_kinds, unpack
from imitation.rewards.base import RewardModel
from imitation.rewards.function import RewardFunction


def read_reward(run: str | Path) -> RewardFunction:
    """From a run's folder, or from one of its reward files."""
    content = REWARD.load(REWARD.locate(run))
    function = unpack(content)
    assert isinstance(function, RewardFunction)
    if reason := function.why_not_loadable if content.get("used", True) else "only cloned":
        raise NoRewardError(
            f"{run} {reason} and learned none. "
            "Choose a run that learns a reward, such as one of reward_model=gail."
        )
    return function


@dataclass(kw_only=True, eq=False)
class SavedReward(RewardModel):
    name = "saved"
    imitates = reads_demos = False

    path: Path
    module: str | None = None

    def setup(self) -> RewardFunction:
        import_kinds(self.module)
        function = read_reward(self.path)
        if function.has_memory:
            raise ImitationError(
                f"The reward in {self.path} depends on each episode's history, so it cannot be "
                "frozen. Train with that run's own reward_model."
            )
        if function.spaces.misfit(self.context.spaces) == "image_encoder":
            name = function.spaces.image_encoder or "null"
            raise ImitationError(f"The reward in {self.path} needs env.image_encoder={name}.")
        for role in ("observations", "actions"):
            theirs, ours = (getattr(s, role) for s in (function.spaces, self.context.spaces))
            if (theirs.shape, theirs.size) != (ours.shape, ours.size):
                raise ImitationError(
                    f"The reward in {self.path} reads {role} of {theirs.size} numbers, and this "
                    f"env's have {ours.size}. Choose an env with the same spaces."
                )
        return function
