"""Whatever `expert=` names, as something that acts in an env."""

from imitation.experts.opening import open_expert

__all__ = ["open_expert"]
