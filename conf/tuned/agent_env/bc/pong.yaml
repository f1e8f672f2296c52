# @package _global_
agent:
  updates: 3000
  batch_size: 64
  anneal_to: 0.0
