# @package _global_
defaults: [gym, _self_]

env:
  id: Humanoid-v5
