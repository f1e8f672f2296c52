# @package _global_
defaults:
  - override /guidance: none

reward_model:
  _target_: imitation.rewards.ICM
  hidden_size: 64        # Of the inverse and the forward model.
  inverse_weight: 0.8
  forward_weight: 0.2
  weight: 0.1            # Of the bonus, divided by its root mean square so far.
  env_weight: 1.0        # Of the env's reward. 0 replaces it.
  embedding_size: 32
  learning_rate: 1.0e-3
  batch_size: 128
  updates: 2             # A turn.
  train_every: null      # Env steps between turns. null: every round.
  window: null           # Train on the newest N env steps. null: all that the agent keeps.
  frozen: false
  normalize_returns: false
