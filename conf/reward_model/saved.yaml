# @package _global_
defaults:
  - override /guidance: none

reward_model:
  _target_: imitation.rewards.SavedReward
  path: ???                 # An earlier run's folder, or one of its reward files.
  module: null              # The Python module that defines it, if it is your own.
