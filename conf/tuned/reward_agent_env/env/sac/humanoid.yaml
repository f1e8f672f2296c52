# @package _global_
# About an hour of one core.
steps: 1100000
agent:
  critic_hidden_sizes: [256, 256]
  actor_learning_rate: 5.0e-4
  critic_learning_rate: 1.0e-3
  tau: 0.01
  temperature: 0.2
  average_rate: 0.005
  updates_per_step: 0.25
  start_steps: 5000
