_target_: imitation.rewards.RED
embedding_size: 32        # How many numbers an embedding, or the random network's output, has.
updates: 1000             # How many updates each network, or the table, gets in all.
batch_size: 128           # How many rows, or compared pairs, one update learns from. Where there are two sides, each gives this many.
learning_rate: 1.0e-3     # Adam's learning rate.
sigma: null               # How fast the reward falls with the error. With null, expert_quantile and expert_reward set it.
expert_quantile: 0.5      # The quantile of the expert's own errors that earns expert_reward.
expert_reward: 0.9        # The reward that expert_quantile of the expert's errors earns.
expert_share: 0.25        # The share of an off-policy agent's batches that are demonstration rows, if those have actions.
