# @package _global_
# No fall teaches anything here: the start needs practice, and the gait precision.
steps: 100000
env:
  training_time_limit: 250
agent:
  gamma: 0.97
  n_step: 2
  num_critics: 1
  batch_size: 256
  updates_per_step: 0.4
  actor_learning_rate: 2.0e-3
  critic_learning_rate: 2.0e-3
  temperature: 0.03
  anneal_to: 0.05
  average_rate: 0.002
guidance:
  cloning_weight: 100.0
  demo_share: 0.08
