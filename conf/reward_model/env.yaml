# @package _global_
defaults:
  - override /guidance: none

reward_model:
  _target_: imitation.rewards.EnvReward
  normalize_returns: false  # Divide by the running deviation of the discounted return.
