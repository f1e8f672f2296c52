"""Making envs, stepping them, and saving and restoring their state."""

from imitation.envs.making import Environment

__all__ = ["Environment"]
