"""Ways to improve a clone that stays frozen. A learner inside one does not know of it."""
