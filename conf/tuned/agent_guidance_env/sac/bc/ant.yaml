# @package _global_
# Cloning nearly solves Ant, whose falls come in the first steps of an episode.
steps: 10000
env:
  restart_every: 100
agent:
  temperature: 0.002
  initial_log_std: -2.5
  updates_per_step: 0.25
guidance:
  cloning_weight: 400.0
  observation_noise: 0.1
