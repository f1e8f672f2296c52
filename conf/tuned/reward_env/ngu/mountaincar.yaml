# @package _global_
reward_model:
  weight: 0.7
  learning_rate: 1.0e-4
