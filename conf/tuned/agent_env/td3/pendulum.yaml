# @package _global_
# Small noise round a deterministic policy may never swing the pendulum up.
steps: 15000
agent:
  gamma: 0.98
  exploration_noise: 0.2
  random_steps: 1000
  start_steps: 1000
  actor_start_updates: 200
