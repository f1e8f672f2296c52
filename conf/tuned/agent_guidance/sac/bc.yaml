# @package _global_
agent:
  n_step: 8
  num_critics: 1  # Layer norm and the cloning term keep one critic from overestimating.
  temperature: 0.05
  learn_temperature: false
  initial_log_std: -1.5
  average_rate: 0.005
  anneal_to: 0.0
  updates_per_step: 0.5
  actor_delay: 200
