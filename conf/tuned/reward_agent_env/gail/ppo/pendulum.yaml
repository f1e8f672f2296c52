# @package _global_
# A discriminator that sees only the last rollout forgets that hanging down is wrong.
reward_model:
  window: 100000
