# @package _global_
defaults: [gym, _self_]

env:
  id: HalfCheetah-v5
demos:
  bundled: halfcheetah
  bundled_episodes: 1
