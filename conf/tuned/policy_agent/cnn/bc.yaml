# @package _global_
agent:
  updates: 4000
  batch_size: 64
  anneal_to: 0.0
