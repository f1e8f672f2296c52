# @package _global_
agent:
  gamma: 0.98
  n_step: 5
  temperature: 0.05
  learn_temperature: false
  initial_log_std: -1.5
  actor_learning_rate: 1.5e-3
  average_rate: 0.005
  updates_per_step: 0.5
  actor_start_updates: 200
