_target_: imitation.rewards.PDEIL
alpha: 0.5                # The expert's weight in the mixture of densities.
ridge: 0.1                # Added to each covariance of standardised features.
train_every: 256          # How many env steps lie between two fits of the agent's density.
window: 10000             # Fit it to the newest N env steps.
frozen: false             # Whether the reward model stays as it starts, and never learns from the agent's steps.
