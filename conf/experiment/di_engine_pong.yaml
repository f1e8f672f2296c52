# @package _global_
# DI-engine's GAIL for Pong (github.com/opendilab/DI-engine).
defaults:
  - override /guidance: none
  - override /reward_model: gail
  - override /agent: dqn
  - override /env: pong

steps: 10000000  # Or until a return of 20. It had 1,000 expert steps.
keep: last
env:
  training_time_limit: null
agent:
  gamma: 0.99
  n_step: 1
  standardize_rewards: false
  batch_size: 32
  learning_rate: 1.0e-4
  anneal_to: 1.0
  average_rate: 1.0
  tau: 0.002  # In place of its copy after every 500 updates.
  double: true
  dueling: true
  round_steps: 96
  updates_per_step: 0.10416667  # 10 in 96.
  start_steps: 0
  replay_size: 100000
  epsilon_start: 1.0
  epsilon_end: 0.05
  epsilon_decay_steps: 250000
policy:
  convolutions: [[128, 8, 4], [128, 4, 2], [512, 3, 1]]
  embedding_size: 512
  hidden_sizes: [512]
  random_shift: 0
  normalize_observations: false
reward_model:
  reward_type: positive
  logit_clip: 18.42
  absorbing: false
  max_logit_gap: null
  normalize_returns: false
  learning_rate: 1.0e-3
  batch_size: 64
  updates: 100
  window: 96  # It discards the agent's data after each round.
discriminator:
  convolutions: [[16, 7, 3], [16, 5, 2], [16, 3, 1], [16, 3, 1]]
  embedding_size: 64
  hidden_sizes: [64]  # It has none here, so its action cannot interact with the image.
  random_shift: 0
  activation: leaky_relu
  normalize_observations: false
  gradient_penalty: 0.0
