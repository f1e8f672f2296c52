# @package _global_
discriminator:
  inputs: state
  hidden_sizes: [64, 64]
  gradient_penalty: 30.0  # Noise is a noisy label, and only a smooth reward averages it out.
