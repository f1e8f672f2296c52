# @package _global_
defaults: [gym, _self_]

env:
  id: gym_pusht:gym_pusht/PushT-v0
  kwargs:
    obs_type: state
