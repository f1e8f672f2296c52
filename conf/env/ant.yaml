# @package _global_
defaults: [gym, _self_]

env:
  id: Ant-v5
demos:
  bundled: ant
  bundled_episodes: 1
