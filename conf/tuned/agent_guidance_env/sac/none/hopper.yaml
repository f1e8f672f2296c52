# @package _global_
steps: 60000
agent:
  temperature: 0.1
  actor_learning_rate: 2.0e-3
