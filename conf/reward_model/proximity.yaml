_target_: imitation.rewards.Proximity
width: 1.0                # The distance from the nearest demonstrated state, in standard deviations, at which the reward is 1/e.
normalize_returns: false  # Divide by the running deviation of the discounted return.
