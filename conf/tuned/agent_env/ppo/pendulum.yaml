# @package _global_
steps: 100000
agent:
  gamma: 0.97
  anneal_to: 0.0
