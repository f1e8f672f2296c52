# @package _global_
steps: 100000
agent:
  learning_rate: 1.0e-3
  epsilon_decay_steps: 5000
  average_rate: 0.003
