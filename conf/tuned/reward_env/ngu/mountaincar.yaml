# @package _global_
reward_model:
  weight: 1.0
