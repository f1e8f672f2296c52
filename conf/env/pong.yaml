# @package _global_
defaults:
  - gym
  - _self_
  - override /policy: cnn
  - override /discriminator: cnn
  - override /agent: dqn

env:
  id: ale_py:ALE/Pong-v5
  kwargs:
    frameskip: 1  # The wrapper skips frames.
    repeat_action_probability: 0.0
  wrappers:
    - {_target_: gymnasium.wrappers.AtariPreprocessing, _partial_: true}
    - {_target_: gymnasium.wrappers.FrameStackObservation, _partial_: true, stack_size: 4}
    - {_target_: gymnasium.wrappers.TimeLimit, _partial_: true, max_episode_steps: 27000}
schedule:
  episodes: 1
  final_episodes: 5
