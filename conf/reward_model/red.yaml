_target_: imitation.rewards.RED
embedding_size: 32        # Of the random network.
updates: 1000             # In all.
batch_size: 128           # Rows of an update.
learning_rate: 1.0e-3     # Of Adam.
sigma: null               # null: set so that this quantile of the expert's errors earns this reward.
expert_quantile: 0.5      # Of the expert's own errors.
expert_reward: 0.9        # What that quantile earns.
normalize_returns: false  # Divide by the running deviation of the discounted return.
