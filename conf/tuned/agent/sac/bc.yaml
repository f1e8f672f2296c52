# @package _global_
agent:
  gamma: 0.98
  n_step: 5
  num_critics: 1  # Layer norm and the cloning term keep one critic from overestimating.
  temperature: 0.04
  learn_temperature: false
  initial_log_std: -1.5
  average_rate: 0.005
  updates_per_step: 0.5
  actor_delay: 200
