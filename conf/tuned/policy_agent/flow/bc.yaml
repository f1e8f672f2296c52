# @package _global_
agent:
  updates: 16000
  learning_rate: 2.5e-3
  batch_size: 256
  anneal_to: 0.0
