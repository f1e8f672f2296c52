# @package _global_
reward_model:
  updates: 6
  weight: 0.005
