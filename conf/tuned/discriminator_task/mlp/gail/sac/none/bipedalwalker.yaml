# @package _global_
discriminator:
  hidden_sizes: [128, 128]
  gradient_penalty: 0.05
