# @package _global_
agent:
  batch_size: 32
  replay_size: 100000
