# @package _global_
# The later policies alone: a clone of the whole set is no better than its noise.
demos:
  bundled: pendulum_ranked
  bundled_episodes: 20
