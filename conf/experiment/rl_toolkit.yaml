# @package _global_
# The defaults of rl-toolkit's PPO-GAIL (github.com/ASzot/rl-toolkit).
defaults:
  - override /guidance: none
  - override /reward_model: gail
  - override /agent: ppo

steps: 10000000
keep: last
env:
  training_time_limit: null
  num_envs: 32
agent:
  gamma: 0.99
  gae_lambda: 0.95
  round_steps: 4096
  epochs: 4
  batch_size: 1024
  learning_rate: 1.0e-3
  anneal_to: 1.0
  clip: 0.2
  value_clip: 0.2
  value_weight: 0.25  # Its coefficient of 0.5, on half the squared error.
  entropy_weight: 0.01
  max_grad_norm: 0.5
  critic_hidden_sizes: [64, 64]
  critic_activation: tanh
  initial_log_std: 0.0
  average_rate: 1.0
policy:
  hidden_sizes: [64, 64]
  activation: tanh
  normalize_observations: true
  observation_clip: 10.0
  std_floor: 0.1
reward_model:
  reward_type: airl
  logit_clip: 50.0  # It has no clip, and no logit gets this far.
  absorbing: false
  max_logit_gap: null
  normalize_returns: false
  learning_rate: 1.0e-4
  weight_decay: 0.0
  batch_size: 128
  epochs: 1
  cover_window: false
  window: null
  train_every: null
  frozen: false
  held_out_share: 0.0
discriminator:
  inputs: state
  last_features: null
  hidden_sizes: [64, 64]
  activation: tanh
  normalize_observations: true
  spectral_norm: false
  gradient_penalty: 0.0
  penalty_center: 1.0
