# @package _global_
defaults:
  - override /guidance: none
  - override /reward_model: env
  - override /agent: ppo
  - override /env: acrobot

seed: 0
steps: 100000
env:
  num_envs: 8
  training_time_limit: null
agent:
  gamma: 0.99
  gae_lambda: 0.95
  round_steps: 1024
  epochs: 10
  batch_size: 256
  learning_rate: 0.001
  anneal_to: 0.1
  clip: 0.2
  value_clip: null
  dual_clip: null
  value_weight: 0.5
  entropy_weight: 0.0
  max_grad_norm: 0.5
  critic_hidden_sizes: [64, 64]
  critic_activation: relu
  initial_log_std: -0.5
  average_rate: 1.0
policy:
  hidden_sizes: [64, 64]
  activation: relu
  normalize_observations: true
  std_floor: 0.1
  observation_clip: 10.0
reward_model:
  normalize_returns: true
