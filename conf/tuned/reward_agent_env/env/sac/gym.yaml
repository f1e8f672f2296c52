# @package _global_
# Longer returns are biased by old actions, which matters where every step counts.
agent:
  n_step: 1
