_target_: imitation.rewards.CSIL
hidden_sizes: [128, 128]  # The widths of the clone's hidden layers, before its periodic one.
least_std: 0.1            # The clone's smallest deviation, before tanh. It bounds the reward.
cloning_updates: 1500     # How many updates fit the reward's clone, and then the agent's policy, before the first env step.
batch_size: 128           # How many rows of each side one update learns from.
learning_rate: 1.0e-3     # Adam's learning rate.
updates: 2                # How many updates refine the reward in each of its turns.
train_every: null         # How many env steps lie between two of its turns. With null, it has one in every round.
window: null              # Refine it on the newest N env steps. With null, on all that the agent keeps.
frozen: false             # Whether the reward stays the clone's, and is never refined.
