# @package _global_
defaults: [gym, _self_]

env:
  id: Walker2d-v5
demos:
  bundled: walker2d
  bundled_episodes: 1
