# @package _global_
# GAIL as published, with no cloning and no other reward. Its agent is SAC, as in DAC.
defaults:
  - override /guidance: none
  - override /reward_model: gail
