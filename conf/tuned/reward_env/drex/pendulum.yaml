# @package _global_
# The best policy alone: a clone of several is no better than its noise.
demos:
  bundled: pendulum_ranked
  bundled_episodes: 10
reward_model:
  episodes_per_level: 20
  updates: 200
