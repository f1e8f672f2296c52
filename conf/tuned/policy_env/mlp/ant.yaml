# @package _global_
# One episode leaves most of 105 features unexplored, and a bounded network strays least there.
policy:
  activation: tanh
