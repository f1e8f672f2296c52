# @package _global_
discriminator:
  normalize_observations: false
