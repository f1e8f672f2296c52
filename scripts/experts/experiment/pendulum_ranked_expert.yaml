# @package _global_
defaults:
  - override /guidance: none
  - override /reward_model: env
  - override /agent: sac
  - override /env: pendulum

seed: 2
steps: 4000
env:
  num_envs: 8
  training_time_limit: null
agent:
  gamma: 0.99
  n_step: 3
  standardize_rewards: false
  target_std: null
  entropy_in_targets: true
  batch_size: 128
  actor_learning_rate: 0.001
  critic_learning_rate: 0.003
  anneal_to: 1
  critic_hidden_sizes: [128, 128]
  critic_layer_norm: true
  num_critics: 2
  tau: 0.02
  temperature: 0.1
  learn_temperature: true
  target_entropy: null
  initial_log_std: -0.5
  average_rate: 1
  round_steps: 32
  updates_per_step: 0.25
  actor_every: 2
  actor_start_updates: 0
  start_steps: 500
  random_steps: 500
  replay_size: 1000000
policy:
  hidden_sizes: [128, 128]
  activation: relu
  normalize_observations: true
  std_floor: 0.1
  observation_clip: 10.0
reward_model:
  normalize_returns: false
schedule:
  checkpoint_every: 250
