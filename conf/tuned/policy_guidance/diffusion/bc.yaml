# @package _global_
guidance:
  batch_size: 256
  learning_rate: 1.0e-3
recipe:
  warm_start_updates: 40000
  goal_cloning_updates: 40000
