# @package _global_
# A sharper discriminator says more than whether the agent fell.
discriminator:
  gradient_penalty: 0.1
