# @package _global_
reward_model:
  updates: 200
  expert_quantile: 0.9
