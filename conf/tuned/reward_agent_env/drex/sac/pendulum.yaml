# @package _global_
steps: 55000  # 40,000 of them are the clone's.
# The reward has a local optimum at the bottom, which only wide exploration leaves.
agent:
  random_steps: 1500
  start_steps: 1500
  temperature: 0.3
  learn_temperature: true
