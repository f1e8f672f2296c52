# @package _global_
# The gait needs a policy that tells close states apart.
policy:
  hidden_sizes: [128, 128, 128]
  std_floor: 0.03
