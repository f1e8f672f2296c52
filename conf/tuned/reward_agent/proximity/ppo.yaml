# @package _global_
reward_model:
  normalize_returns: true
