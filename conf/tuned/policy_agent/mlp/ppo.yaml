# @package _global_
policy:
  hidden_sizes: [64, 64]
