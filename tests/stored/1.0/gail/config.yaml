name: null
seed: 0
steps: 256
device: cpu
threads: 1
demos:
  path: demos.npz
  episodes: null
  stride: 1
  bundled: pendulum
  bundled_episodes: null
  fields:
    observations: null
    next_observations: null
    actions: null
    rewards: null
    terminations: null
    truncations: null
    dones: null
    continues: null
    starts: null
    lengths: null
    episode_ids: null
    step_numbers: null
  layout: null
  drop_columns: []
  episode_length: null
  split_at_jumps: false
  delimiter: null
  decimal: null
  max_gigabytes: null
  drop_episodes: []
  skip_steps: 0
  shift_actions: 0
  rescale_actions: false
  terminated: null
  repair: true
schedule:
  log_every: null
  evaluate_every: null
  checkpoint_every: 96
  video_every: null
  episodes: 1
  final_episodes: 1
guidance:
  _target_: imitation.agents.Guidance
  warm_start_updates: 10
  cloning_weight: 40.0
  demo_share: 0.5
  observation_noise: 0.0
  batch_size: 128
  learning_rate: 0.003
policy:
  _target_: imitation.nets.MlpPolicy
  hidden_sizes:
  - 4
  activation: relu
  normalize_observations: true
  std_floor: 0.1
discriminator:
  _target_: imitation.nets.MlpDiscriminator
  inputs: state_action
  last_features: null
  hidden_sizes:
  - 4
  activation: relu
  normalize_observations: true
  std_floor: 0.1
  spectral_norm: false
  gradient_penalty: 0.3
  penalty_center: 0.0
reward_model:
  _target_: imitation.rewards.GAIL
  reward_type: positive
  logit_clip: 5.0
  absorbing: true
  normalize_returns: false
  learning_rate: 0.001
  weight_decay: 0.0
  batch_size: 128
  updates: 4
  epochs: null
  cover_window: false
  window: null
  train_every: null
  frozen: false
  held_out_share: 0.0
agent:
  _target_: imitation.agents.SAC
  gamma: 0.98
  n_step: 5
  batch_size: 128
  actor_learning_rate: 0.0015
  critic_learning_rate: 0.003
  anneal_to: 0.1
  critic_hidden_sizes:
  - 4
  critic_layer_norm: true
  num_critics: 2
  tau: 0.02
  temperature: 0.05
  learn_temperature: false
  target_entropy: null
  initial_log_std: -1.5
  average_rate: 0.005
  round_steps: 32
  updates_per_step: 0.5
  actor_every: 2
  actor_start_updates: 0
  start_steps: 32
  random_steps: 0
  replay_size: 1000000
env:
  _target_: imitation.envs.Environment
  id: Pendulum-v1
  num_envs: 2
  processes: 0
  training_time_limit: null
  kwargs: {}
  wrappers: []
  training_wrappers: []
logger:
  _target_: imitation.training.Logger
