# @package _global_
defaults:
  - gym
  - _self_
  - override /agent: ppo

env:
  id: minigrid:MiniGrid-MultiRoom-N4-S5-v1
  wrappers:
    - {_target_: imitation.envs.GridCodes, _partial_: true}
