# @package _global_
# A smooth discriminator leads the agent back after a stumble.
discriminator:
  gradient_penalty: 1.0
