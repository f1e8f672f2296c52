# @package _global_
guidance:
  warm_start_updates: 10000
  batch_size: 256
  learning_rate: 1.0e-3
