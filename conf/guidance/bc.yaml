_target_: imitation.agents.Guidance
warm_start_updates: 1000  # Cloning updates before the first env step.
cloning_weight: 40.0      # Of the cloning term in the policy's loss.
demo_share: 0.5           # Of demonstration rows in an off-policy agent's batches.
observation_noise: 0.0    # On cloned observations, in standard deviations.
batch_size: 128           # Of cloning.
learning_rate: 3.0e-3     # Of the warm start, over which it falls to 0.
