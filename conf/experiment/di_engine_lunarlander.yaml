# @package _global_
# DI-engine's GAIL for LunarLander (github.com/opendilab/DI-engine).
defaults:
  - override /guidance: none
  - override /reward_model: gail
  - override /agent: dqn
  - override /env: lunarlander

steps: 1000000  # Or until a return of 200. It had 100,000 expert steps.
keep: last
env:
  training_time_limit: null
agent:
  gamma: 0.99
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
  updates_per_step: 0.15625  # 10 in 64.
  start_steps: 0
  replay_size: 100000
  epsilon_start: 0.95
  epsilon_end: 0.1
  epsilon_decay_steps: 50000
policy:
  hidden_sizes: [512, 64]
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
