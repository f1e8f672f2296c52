# @package _global_
guidance:
  batch_size: 256
  learning_rate: 2.5e-3
recipe:
  warm_start_updates: 16000
  goal_cloning_updates: 16000
