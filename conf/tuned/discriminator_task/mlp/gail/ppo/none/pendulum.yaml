# @package _global_
discriminator:
  gradient_penalty: 1.0
