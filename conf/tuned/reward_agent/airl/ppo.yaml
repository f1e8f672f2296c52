# @package _global_
reward_model:
  updates: 16
  window: 10000  # PPO itself keeps only one round.
  normalize_returns: true
