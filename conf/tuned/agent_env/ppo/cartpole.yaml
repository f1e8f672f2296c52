# @package _global_
steps: 60000
agent:
  gamma: 0.95
  learning_rate: 2.0e-3
