# @package _global_
reward_model:
  window: 10000
