# @package _global_
agent:
  n_step: 1
