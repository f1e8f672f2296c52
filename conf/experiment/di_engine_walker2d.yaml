# @package _global_
# DI-engine's GAIL for Walker2d (github.com/opendilab/DI-engine). It had 100,000 expert steps.
defaults:
  - override /guidance: none
  - override /reward_model: gail
  - override /agent: ddpg
  - override /env: walker2d

steps: 1000000
keep: last
demos:
  bundled_episodes: null
env:
  training_time_limit: null
agent:
  gamma: 0.99
  n_step: 1
  standardize_rewards: false
  batch_size: 256
  actor_learning_rate: 1.0e-3
  critic_learning_rate: 1.0e-3
  anneal_to: 1.0
  average_rate: 1.0
  critic_hidden_sizes: [256, 256]
  critic_layer_norm: false
  tau: 0.005
  exploration_noise: 0.1
  round_steps: 64
  updates_per_step: 0.015625  # 1 in 64.
  start_steps: 25000
  random_steps: 25000
policy:
  hidden_sizes: [256, 256]
  normalize_observations: false
  activation: relu
reward_model:
  reward_type: positive
  logit_clip: 18.42
  absorbing: false
  max_logit_gap: null
  normalize_returns: false
  learning_rate: 1.0e-3
  batch_size: 64
  updates: 100
  window: 64  # It discards the agent's data after each round.
discriminator:
  hidden_sizes: [256]
  activation: tanh
  normalize_observations: false
  gradient_penalty: 0.0
