_target_: imitation.rewards.PDEIL
alpha: 0.5                # The expert's weight in the mixture of densities.
ridge: 0.1                # Added to each covariance of standardised features.
train_every: 256          # How many env steps lie between the reward model's turns. With null it learns every round.
window: 10000             # It learns from this many of the newest env steps. With null, from the whole replay buffer.
frozen: false             # Whether the reward model stays as it starts, and never learns from the agent's steps.
