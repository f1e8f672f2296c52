_target_: imitation.rewards.ConstantReward
value: 1.0                # Of every step. Nothing follows a termination.
normalize_returns: false  # Divide by the running deviation of the discounted return.
