# @package _global_
defaults: [gym, _self_]

env:
  id: Acrobot-v1
demos:
  bundled: acrobot
