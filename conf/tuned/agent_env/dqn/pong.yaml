# @package _global_
steps: 20000
agent:
  gamma: 0.9
  learning_rate: 1.0e-4
  dueling: false
  round_steps: 128
  updates_per_step: 0.05
  epsilon_start: 0.05
  epsilon_end: 0.02
  average_rate: 0.01
