# @package _global_
defaults: [gym, _self_]

env:
  id: CartPole-v1
demos:
  bundled: cartpole
