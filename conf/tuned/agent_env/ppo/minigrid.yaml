# @package _global_
steps: 250000
agent:
  gamma: 0.97
  round_steps: 512
  epochs: 4
  batch_size: 128
  entropy_weight: 0.05  # With less, the policy settles before it knows every room.
  anneal_to: 0.3
