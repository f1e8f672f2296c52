# @package _global_
policy:
  recurrent_size: 64
  hidden_sizes: [64]
  embedding_size: 64
