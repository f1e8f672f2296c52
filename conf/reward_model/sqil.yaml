_target_: imitation.rewards.SQIL
normalize_returns: false  # Divide by the running deviation of the discounted return.
