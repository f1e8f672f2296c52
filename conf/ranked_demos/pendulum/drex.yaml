# @package _global_
demos:
  bundled: pendulum_ranked
  bundled_episodes: 10  # The best policy alone: a clone of several is no better than its noise.
