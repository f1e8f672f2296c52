_target_: imitation.rewards.CSIL
hidden_sizes: [128, 128]  # The widths of the clone's hidden layers, before its periodic one.
least_std: 0.1            # The clone's smallest deviation, before tanh. It bounds the reward.
cloning_updates: 1500     # How many updates fit the reward's clone, and then the agent's policy, before the first env step.
batch_size: 128           # How many rows, or compared pairs, one update learns from. Where there are two sides, each gives this many.
learning_rate: 1.0e-3     # Adam's learning rate.
updates: 2                # How many updates a turn has, or a batch of questions.
train_every: null         # How many env steps lie between the reward model's turns. With null it learns every round.
window: null              # It learns from this many of the newest env steps. With null, from the whole replay buffer.
frozen: false             # Whether the reward model stays as it starts, and never learns from the agent's steps.
