# @package _global_
# NGU's bonus under PPO, on a task that PPO does not solve without it.
defaults:
  - override /guidance: none
  - override /reward_model: ngu
  - override /env: minigrid

steps: 250000
agent:
  gamma: 0.97
  round_steps: 512
  epochs: 4
  batch_size: 128
  entropy_weight: 0.05  # With less, the policy settles before it knows every room.
  anneal_to: 0.3
policy:
  activation: relu
reward_model:
  updates: 6
  weight: 0.005
