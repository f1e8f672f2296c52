# @package _global_
defaults:
  - override /guidance: none

reward_model:
  _target_: imitation.rewards.RND
  weight: 0.1               # The weight of the bonus, which is first divided by its root mean square so far.
  env_weight: 1.0           # The weight of the env's reward. With 0 the bonus replaces it.
  embedding_size: 32        # How many numbers a state's embedding has.
  learning_rate: 1.0e-3     # Adam's learning rate.
  batch_size: 128           # How many rows one update learns from.
  updates: 2                # How many updates a turn has.
  train_every: null         # How many env steps lie between the reward model's turns. With null it learns every round.
  window: null              # It learns from this many of the newest env steps. With null, from all that the agent keeps.
  frozen: false             # Whether the reward model stays as it starts, and never learns from the agent's steps.
