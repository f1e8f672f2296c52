# @package _global_
defaults:
  - override /guidance: bc
  - override /reward_model: env
  - override /agent: sac
  - override /env: hopper

seed: 0
steps: 35000
env:
  num_envs: 8
  training_time_limit: null
agent:
  gamma: 0.99
  n_step: 5
  standardize_rewards: false
  target_std: null
  entropy_in_targets: true
  batch_size: 128
  actor_learning_rate: 0.001
  critic_learning_rate: 0.003
  anneal_to: 0.0
  critic_hidden_sizes: [128, 128]
  critic_layer_norm: true
  num_critics: 1
  tau: 0.02
  temperature: 0.4
  learn_temperature: false
  target_entropy: null
  initial_log_std: -1.5
  average_rate: 0.005
  round_steps: 32
  updates_per_step: 0.5
  actor_every: 2
  actor_start_updates: 200
  start_steps: 500
  random_steps: 0
  replay_size: 1000000
policy:
  hidden_sizes: [128, 128]
  activation: relu
  normalize_observations: true
  std_floor: 0.05
  observation_clip: 10.0
guidance:
  warm_start_updates: 2000
  cloning_weight: 300
  demo_share: 0.5
  observation_noise: 0.0
  batch_size: 128
  learning_rate: 0.003
reward_model:
  normalize_returns: false
