_target_: imitation.agents.Guidance
warm_start_updates: null  # Cloning updates before the first env step.
cloning_weight: 80.0      # The weight of the cloning term in the policy's loss.
demo_share: null          # The share of demonstration rows in an off-policy agent's batches.
observation_noise: 0.0    # The noise that is added to cloned observations, in their standard deviations.
batch_size: 128           # How many demonstration rows one cloning loss is taken over.
learning_rate: 3.0e-3     # The warm start's learning rate, which falls to 0 over it.
inverse_updates_per_step: 0.25  # The inverse dynamics model's updates for each env step, where the demonstrations have no actions.
retargeting_steps: null     # How many env steps retargeting takes, where the task has a goal.
retargeting_noise: 0.1      # The noise on the hand's actions while retargeting, as a share of their half range.
retargeting_updates: 20000  # The cloning updates that follow retargeting.
