# @package _global_
# Cloning nearly solves Ant, so the policy explores little and moves slowly.
steps: 10000
agent:
  gamma: 0.97
  n_step: 3
  num_critics: 1
  anneal_to: 0.0
  temperature: 0.002
  initial_log_std: -2.5
  actor_learning_rate: 1.0e-4
  updates_per_step: 0.25
guidance:
  warm_start_updates: 2000
  learning_rate: 1.0e-3
  cloning_weight: 1000.0
  observation_noise: 0.2
