# @package _global_
defaults:
  - override /guidance: none
  - override /reward_model: env
  - override /agent: dqn
  - override /env: gym

seed: 0
steps: 800000
env:
  id: ale_py:ALE/Pong-v5
  training_time_limit: 400  # The first serves are the hardest.
  kwargs:
    obs_type: ram
    repeat_action_probability: 0.0
  wrappers:
    - {_target_: record_pong.FromMemory, _partial_: true}
    - {_target_: gymnasium.wrappers.TimeLimit, _partial_: true, max_episode_steps: 10000}
agent:
  gamma: 0.98
  n_step: 5
  learning_rate: 1.0e-3
  updates_per_step: 0.25
  average_rate: 0.001
  epsilon_end: 0.01
  epsilon_decay_steps: 15000
  replay_size: 300000
policy:
  hidden_sizes: [128, 128]
schedule:
  evaluate_every: 400000
  episodes: 1
  final_episodes: 10
