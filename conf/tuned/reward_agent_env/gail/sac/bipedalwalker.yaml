# @package _global_
reward_model:
  cap_absorbing: true  # Success and failure both terminate.
