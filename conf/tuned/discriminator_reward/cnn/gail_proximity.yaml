# @package _global_
reward_model:
  batch_size: 64
  updates: 2
discriminator:
  gradient_penalty: 0.03  # It sums over every pixel.
