# @package _global_
# With the penalty for falling, and long episodes, it learns to stand still.
steps: 200000
env:
  training_time_limit: 400
  training_wrappers:
    - {_target_: imitation.envs.DropFallPenalty, _partial_: true, penalty: 95.0}
agent:
  gamma: 0.98
  n_step: 5
  temperature: 0.015
  learn_temperature: false
  average_rate: 0.003
  updates_per_step: 0.3
