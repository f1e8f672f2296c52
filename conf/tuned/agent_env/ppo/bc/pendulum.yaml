# @package _global_
steps: 150000
agent:
  gamma: 0.95
  learning_rate: 2.0e-3
