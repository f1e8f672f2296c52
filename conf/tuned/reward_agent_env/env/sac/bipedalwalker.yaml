# @package _global_
steps: 150000
agent:
  gamma: 0.98
  temperature: 0.02
  average_rate: 0.003
  updates_per_step: 0.4
