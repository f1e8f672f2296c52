_target_: imitation.rewards.PWIL
inputs: state_action      # state, state_action or state_next_state.
alpha: 5.0                # The largest reward.
beta: 5.0                 # How fast the reward falls with distance.
normalize_returns: false  # Divide by the running deviation of the discounted return.
