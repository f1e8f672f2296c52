# @package _global_
# One episode leaves most states unseen. The clip makes a stumble look like the nearest seen state.
policy:
  activation: silu
  std_floor: 0.03
  observation_clip: 2.0
