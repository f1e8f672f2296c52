# @package _global_
defaults: [gym, _self_]

env:
  id: Hopper-v5
demos:
  bundled: hopper
  bundled_episodes: 1
