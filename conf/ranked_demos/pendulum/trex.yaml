# @package _global_
demos:
  bundled: pendulum_ranked
