# @package _global_
steps: 40000
env:
  training_time_limit: 400  # More practice of the start.
agent:
  gamma: 0.985
  temperature: 0.15  # Noisy practice makes the deterministic policy steady.
  average_rate: 0.003
  anneal_to: 0.03
guidance:
  cloning_weight: 60.0
