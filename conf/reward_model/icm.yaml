# @package _global_
defaults:
  - override /guidance: none

reward_model:
  _target_: imitation.rewards.ICM
  head_hidden_size: 64      # Of the inverse and the forward model.
  inverse_weight: 0.8       # Of the inverse model's loss.
  forward_weight: 0.2       # Of the forward model's loss.
  weight: 0.1               # Of the bonus, divided by its root mean square so far.
  env_weight: 1.0           # Of the env's reward. 0 replaces it.
  embedding_size: 32        # Of a state's embedding.
  learning_rate: 1.0e-3     # Of Adam.
  batch_size: 128           # Rows of an update.
  updates: 2                # A turn.
  train_every: null         # Env steps between turns. null: every round.
  window: null              # Train on the newest N env steps. null: all that the agent keeps.
  frozen: false             # Never train.
  normalize_returns: false  # Divide by the running deviation of the discounted return.
