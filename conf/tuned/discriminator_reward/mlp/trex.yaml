# @package _global_
discriminator:
  inputs: state
  hidden_sizes: [64, 64]
  gradient_penalty: 0.0
