_target_: imitation.rewards.Density
inputs: state_action      # What the reward reads of a step: state, state_action or state_next_state.
bandwidth: 0.25           # The kernel's deviation, in those of the demonstrations.
max_distance: 0.5         # The reward stops falling at about this many deviations a feature from every demonstrated step.
expert_share: 0.25        # The share of an off-policy agent's batches that are demonstration rows, if those have actions.
