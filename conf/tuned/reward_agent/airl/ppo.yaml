# @package _global_
reward_model:
  window: 10000  # PPO itself keeps only one round.
