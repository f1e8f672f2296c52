# @package _global_
steps: 40000
agent:
  gamma: 0.985
  temperature: 0.15  # Noisy practice makes the deterministic policy steady.
guidance:
  cloning_weight: 60.0
