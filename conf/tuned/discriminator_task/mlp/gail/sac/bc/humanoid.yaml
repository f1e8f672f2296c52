# @package _global_
# With 348 features, a freer discriminator soon rejects all that the agent does.
discriminator:
  gradient_penalty: 3.0
