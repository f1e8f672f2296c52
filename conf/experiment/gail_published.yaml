# @package _global_
# GAIL as Ho and Ermon (2016) give it, with PPO in the place of TRPO: on-policy, paid -log(1 - D),
# with no penalty, no absorbing state, no scaling of rewards, no cloning, and its last policy kept.
defaults:
  - override /guidance: none
  - override /reward_model: gail
  - override /agent: ppo

steps: 1000000
keep: last
env:
  training_time_limit: null
policy:
  hidden_sizes: [100, 100]
  activation: tanh
discriminator:
  hidden_sizes: [100, 100]
  activation: tanh
  gradient_penalty: 0.0
reward_model:
  reward_type: positive
  logit_clip: 1000.0
  absorbing: false
  max_logit_gap: null
  normalize_returns: false
  window: null
  updates: 1
  batch_size: 5000
  learning_rate: 1.0e-2
agent:
  gamma: 0.995
  gae_lambda: 0.97
  round_steps: 5000
  anneal_to: 1.0
  critic_hidden_sizes: [100, 100]
  critic_activation: tanh
