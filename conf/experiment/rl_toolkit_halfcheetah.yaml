# @package _global_
# rl-toolkit's recipe for HalfCheetah.
defaults:
  - rl_toolkit
  - _self_
  - override /env: halfcheetah

steps: 5000000
agent:
  learning_rate: 3.0e-4
policy:
  normalize_observations: false
reward_model:
  reward_type: gail
  normalize_returns: true
discriminator:
  normalize_observations: false
