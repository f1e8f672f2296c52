# @package _global_
steps: 250000
agent:
  gamma: 0.99
  critic_hidden_sizes: [256, 256]
  actor_learning_rate: 5.0e-4
  critic_learning_rate: 1.0e-3
  tau: 0.01
  temperature: 0.02
  updates_per_step: 0.35
guidance:
  warm_start_updates: 3000
  learning_rate: 1.0e-3
  demo_share: 0.03  # With more, the critics credit the agent with the expert's future.
