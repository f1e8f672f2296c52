# @package _global_
# A sharp discriminator that follows the recent policy says more than whether the agent fell.
discriminator:
  gradient_penalty: 0.03
reward_model:
  learning_rate: 3.0e-3
  window: 5000
