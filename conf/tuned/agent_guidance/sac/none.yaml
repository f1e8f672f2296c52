# @package _global_
agent:
  gamma: 0.98
  n_step: 5
  num_critics: 1
  temperature: 0.04
  learn_temperature: false
  average_rate: 0.01
