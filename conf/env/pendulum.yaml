# @package _global_
defaults: [gym, _self_]

env:
  id: Pendulum-v1
demos:
  bundled: pendulum
