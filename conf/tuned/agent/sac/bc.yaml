# @package _global_
agent:
  n_step: 5
  temperature: 0.02
  learn_temperature: false
  initial_log_std: -1.5
  average_rate: 0.005
  actor_delay: 200
