# @package _global_
# An env's reward has any scale, so the temperature is learned, and two critics check each other.
agent:
  gamma: 0.99
  n_step: 3
  num_critics: 2
  temperature: 0.1
  learn_temperature: true
  updates_per_step: 0.5
