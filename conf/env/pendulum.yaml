# @package _global_
defaults: [gym, _self_]

env:
  id: Pendulum-v1
demos:
  bundled: pendulum
schedule:
  final_episodes: 30  # The return depends much on where the pendulum starts.
