# @package _global_
reward_model:
  updates: 16
