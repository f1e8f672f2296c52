# @package _global_
env:
  _target_: imitation.envs.Environment
  id: ???                    # A gymnasium id, module:Name-v0 or module:function.
  task: null                 # Which task of a suite, for env=metaworld and env=fetch.
  num_envs: 8                # How many copies of the env collect steps together.
  processes: 0               # Subprocesses that share the envs. 0: they step in this process.
  training_time_limit: auto  # Time out training episodes after this many steps. With null, never.
  kwargs: {}                 # Arguments for gymnasium.make. Add one with +env.kwargs.NAME=VALUE.
  wrappers: []               # Each is {_target_: ..., _partial_: true, ...}.
  training_wrappers: []      # The same, but never in an evaluation: noise, reward shaping.
  success_at: null           # At which step an episode must succeed: any, or last. With null it is the last for Fetch and the Shadow hand, as their papers count, and else any.
  log_info: []               # Names of numbers in the env's info to log, such as [x_position].
  image_encoder: null        # A frozen pretrained ResNet, whose features stand in for each image: a Hugging Face id or a .safetensors file.
