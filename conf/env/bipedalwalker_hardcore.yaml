# @package _global_
defaults: [gym, _self_]

env:
  id: BipedalWalkerHardcore-v3
  wrappers:
    - {_target_: imitation.envs.FreshWorld, _partial_: true}
