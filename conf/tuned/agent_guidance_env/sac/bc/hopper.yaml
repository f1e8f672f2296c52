# @package _global_
steps: 15000
env:
  num_envs: 4
  restart_every: 250
agent:
  temperature: 0.1
