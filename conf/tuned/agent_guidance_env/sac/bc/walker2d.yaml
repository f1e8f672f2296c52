# @package _global_
# Noisy practice, and more of it at the start, makes the deterministic policy steady.
steps: 40000
env:
  num_envs: 4
  restart_every: 500
agent:
  n_step: 6
  temperature: 0.2
guidance:
  cloning_weight: 60.0
