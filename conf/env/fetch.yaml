# @package _global_
defaults: [gym, _self_]

env:
  task: FetchPush-v4  # Also FetchReach-v4, FetchPickAndPlace-v4 and FetchSlide-v4.
  id: gymnasium_robotics:${env.task}
