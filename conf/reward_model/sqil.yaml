_target_: imitation.rewards.SQIL
normalize_returns: false
