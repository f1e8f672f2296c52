# @package _global_
steps: 40000
env:
  training_time_limit: 700  # More practice of the start, and still some of the late gait.
agent:
  gamma: 0.985
  temperature: 0.16  # Noisy practice makes the deterministic policy steady.
  updates_per_step: 0.75
  average_rate: 0.0015
  anneal_to: 0.0
guidance:
  cloning_weight: 20.0
  demo_share: 0.05  # With more, the critics credit the agent with the expert's future.
