# @package _global_
policy:
  hidden_sizes: [256, 256]
