# @package _global_
# The bonus never fades. From a weight of 1 it pays for the step, and the flag is worth nothing.
reward_model:
  weight: 0.5
  learning_rate: 1.0e-4
