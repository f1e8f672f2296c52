# @package _global_
guidance:
  warm_start_updates: 4000
  batch_size: 64
  learning_rate: 1.0e-3
