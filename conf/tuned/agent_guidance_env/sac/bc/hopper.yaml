# @package _global_
# Long returns carry a fall back to its cause.
steps: 15000
agent:
  gamma: 0.99
  n_step: 8
  tau: 0.05
  temperature: 0.15
  updates_per_step: 0.8
  actor_learning_rate: 2.5e-3
  average_rate: 0.003
  anneal_to: 0.0
guidance:
  cloning_weight: 12.0
  demo_share: 0.25
