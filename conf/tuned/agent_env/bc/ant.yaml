# @package _global_
agent:
  observation_noise: 0.2
