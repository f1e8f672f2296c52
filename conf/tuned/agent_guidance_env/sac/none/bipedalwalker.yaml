# @package _global_
steps: 60000
env:
  training_time_limit: 400
