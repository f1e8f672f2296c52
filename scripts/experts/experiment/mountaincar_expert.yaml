# @package _global_
defaults:
  - override /guidance: none
  - override /reward_model: rnd
  - override /agent: sac
  - override /env: mountaincar

seed: 0
steps: 40000
env:
  num_envs: 8
  training_time_limit: null
agent:
  gamma: 0.98
  n_step: 5
  standardize_rewards: false
  target_std: null
  entropy_in_targets: true
  batch_size: 128
  actor_learning_rate: 0.001
  critic_learning_rate: 0.003
  anneal_to: 0.1
  critic_hidden_sizes: [128, 128]
  critic_layer_norm: true
  num_critics: 1
  tau: 0.02
  temperature: 0.04
  learn_temperature: false
  target_entropy: null
  initial_log_std: -0.5
  average_rate: 0.01
  round_steps: 32
  updates_per_step: 0.25
  actor_every: 2
  actor_start_updates: 0
  start_steps: 500
  random_steps: 0
  replay_size: 1000000
policy:
  hidden_sizes: [128, 128]
  activation: relu
  normalize_observations: true
  std_floor: 0.1
  observation_clip: 10.0
reward_model:
  weight: 1
  env_weight: 1.0
  embedding_size: 32
  learning_rate: 0.001
  batch_size: 128
  updates: 2
  train_every: null
  window: null
  frozen: false
  normalize_returns: false
