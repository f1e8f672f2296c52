# @package _global_
defaults: [gym, _self_]

env:
  id: minigrid:MiniGrid-DoorKey-6x6-v0
  wrappers:
    - {_target_: imitation.envs.GridCodes, _partial_: true}
