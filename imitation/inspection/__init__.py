"""A look inside a run's reward: `imitate inspect`."""
