# @package _global_
defaults: [gym, _self_]

env:
  task: push-v3  # Any of Meta-World's fifty.
  id: metaworld/${env.task}
