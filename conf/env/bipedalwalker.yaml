# @package _global_
defaults: [gym, _self_]

env:
  id: BipedalWalker-v3
  wrappers:
    - {_target_: imitation.envs.FreshWorld, _partial_: true}
