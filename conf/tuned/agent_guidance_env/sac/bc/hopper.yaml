# @package _global_
steps: 15000
env:
  num_envs: 4
