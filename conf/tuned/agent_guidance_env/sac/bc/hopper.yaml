# @package _global_
steps: 15000
agent:
  updates_per_step: 0.8
  tau: 0.03
  anneal_to: 0.15
