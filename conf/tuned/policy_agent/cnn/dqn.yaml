# @package _global_
agent:
  batch_size: 32
  replay_size: 100000
  learning_rate: 1.0e-3
  dueling: false  # It would need convolutions of its own.
