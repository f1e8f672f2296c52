# @package _global_
policy:
  normalize_observations: false  # They are one-hot.
