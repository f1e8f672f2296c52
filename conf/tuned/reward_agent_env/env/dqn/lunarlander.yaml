# @package _global_
steps: 400000
agent:
  gamma: 0.995  # With less, it hovers instead of landing.
  epsilon_decay_steps: 15000
