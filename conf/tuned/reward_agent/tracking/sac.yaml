# @package _global_
# A robot has many joints, whose worth a narrow critic cannot tell apart.
agent:
  critic_hidden_sizes: [256, 256]
  critic_learning_rate: 1.5e-3
  target_std: 0.25
