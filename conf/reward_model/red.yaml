_target_: imitation.rewards.RED
outputs: 32            # Of the random network.
updates: 1000
batch_size: 128
learning_rate: 1.0e-3
sigma: null            # null: set so that this quantile of the expert's errors earns this reward.
expert_quantile: 0.5
expert_reward: 0.9
normalize_returns: false
