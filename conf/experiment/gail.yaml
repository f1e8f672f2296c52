# @package _global_
# GAIL's reward alone, under this project's SAC and stabilisers. experiment=gail_published is the paper's method.
defaults:
  - override /guidance: none
  - override /reward_model: gail
