# @package _global_
agent:
  n_step: 1
  updates_per_step: 0.5
