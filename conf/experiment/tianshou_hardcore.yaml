# @package _global_
# tianshou's SAC for BipedalWalkerHardcore (github.com/thu-ml/tianshou), as first published.
defaults:
  - override /guidance: none
  - override /reward_model: env
  - override /agent: sac
  - override /env: bipedalwalker_hardcore

steps: 10000000  # Of the agent, each up to three of the simulator.
env:
  wrappers:
    - {_target_: imitation.envs.FreshWorld, _partial_: true}
    - {_target_: imitation.envs.ActionRepeat, _partial_: true, times: 3}
  training_wrappers:
    - {_target_: imitation.envs.ActionNoise, _partial_: true, size: 0.3}
    - {_target_: imitation.envs.DropFallPenalty, _partial_: true}
    - {_target_: imitation.envs.RewardScale, _partial_: true, factor: 5.0}
agent:
  gamma: 0.99
  n_step: 4
  standardize_rewards: false
  target_std: null
  entropy_in_targets: true
  actor_start_updates: 0
  batch_size: 128
  actor_learning_rate: 3.0e-4
  critic_learning_rate: 1.0e-3
  anneal_to: 1.0
  average_rate: 1.0
  critic_hidden_sizes: [128, 128]
  critic_layer_norm: false
  num_critics: 2
  tau: 0.005
  temperature: 0.1
  learn_temperature: false
  initial_log_std: 0.0
  round_steps: 80
  updates_per_step: 0.1
  actor_every: 1
policy:
  hidden_sizes: [128, 128]
  normalize_observations: false
  activation: relu
