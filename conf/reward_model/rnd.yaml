# @package _global_
defaults:
  - override /guidance: none

reward_model:
  _target_: imitation.rewards.RND
  weight: 0.1               # The weight of the bonus, which is first divided by its root mean square so far.
  env_weight: 1.0           # The weight of the env's reward. With 0 the bonus replaces it.
  embedding_size: 32        # How many numbers an embedding, or the random network's output, has.
  learning_rate: 1.0e-3     # Adam's learning rate.
  batch_size: 128           # How many rows, or compared pairs, one update learns from. Where there are two sides, each gives this many.
  updates: 2                # How many updates a turn has, or a batch of questions.
  train_every: null         # How many env steps lie between the reward model's turns. With null it learns every round.
  window: null              # It learns from this many of the newest env steps. With null, from the whole replay buffer.
  frozen: false             # Whether the reward model stays as it starts, and never learns from the agent's steps.
