# @package _global_
# DI-engine's GAIL for CartPole (github.com/opendilab/DI-engine).
defaults:
  - override /guidance: none
  - override /reward_model: gail
  - override /agent: dqn
  - override /env: cartpole

steps: 100000  # It stops at a return of 195, or else at a million steps.
keep: last
demos:
  episodes: 2  # 1,000 steps.
env:
  training_time_limit: null
agent:
  gamma: 0.97
  n_step: 1
  standardize_rewards: false
  batch_size: 64
  learning_rate: 1.0e-3
  anneal_to: 1.0
  average_rate: 1.0
  tau: 0.01  # In place of its copy after every 100 updates.
  double: true
  dueling: true
  round_steps: 64
  updates_per_step: 0.046875  # 3 in 64.
  start_steps: 0
  replay_size: 20000
  epsilon_start: 0.95
  epsilon_end: 0.1
  epsilon_decay_steps: 10000
policy:
  hidden_sizes: [128, 128, 64]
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
  hidden_sizes: [64]
  activation: tanh
  normalize_observations: false
  gradient_penalty: 0.0
