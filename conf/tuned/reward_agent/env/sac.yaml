# @package _global_
# With nothing to imitate, SAC is as published: it explores widely, and values exploring.
agent:
  tau: 0.02
  actor_learning_rate: 1.0e-3
  actor_start_updates: 0
  initial_log_std: -0.5
  target_std: null
  entropy_in_targets: true
