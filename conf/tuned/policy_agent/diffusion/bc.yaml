# @package _global_
agent:
  updates: 40000
  batch_size: 256
  anneal_to: 0.0
