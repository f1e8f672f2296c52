# @package _global_
defaults:
  - override /guidance: none

reward_model:
  _target_: imitation.rewards.EnvReward
