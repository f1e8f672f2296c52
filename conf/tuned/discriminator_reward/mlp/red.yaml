# @package _global_
discriminator:
  hidden_sizes: [64, 64]
