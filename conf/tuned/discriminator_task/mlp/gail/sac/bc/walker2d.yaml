# @package _global_
discriminator:
  gradient_penalty: 0.2
