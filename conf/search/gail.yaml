# @package _global_
# The discriminator's keys, which suit every agent. A key on the command line is fixed instead.
defaults:
  - override /hydra/sweeper: optuna
  - override /hydra/sweeper_preset: optuna

repeats: 3
hydra:
  mode: MULTIRUN
  sweeper:
    n_trials: 30
    params:
      reward_model.reward_type: choice(positive,airl,gail)
      reward_model.learning_rate: tag(log,interval(1e-4,1e-2))
      reward_model.updates: choice(1,2,4,8,16)
      discriminator.gradient_penalty: tag(log,interval(0.01,10))
      discriminator.spectral_norm: choice(false,true)
