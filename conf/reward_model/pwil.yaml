_target_: imitation.rewards.PWIL
inputs: state_action      # What the reward reads of a step: state, state_action or state_next_state.
alpha: 5.0                # The reward of a step that lies exactly on a demonstration.
beta: 1.0                 # How fast the reward falls with distance. The paper has 5.
expert_share: 0.25        # The share of an off-policy agent's batches that are demonstration rows, if those have actions.
