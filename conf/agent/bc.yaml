# @package _global_
# Cloning takes no env steps and learns no reward. Its schedule counts updates.
defaults:
  - override /guidance: none
  - override /reward_model: env

agent:
  _target_: imitation.agents.BC
  updates: 2000           # In all.
  batch_size: 128         # Rows of an update.
  learning_rate: 1.0e-3   # Of Adam.
  anneal_to: 0.1          # The share of the learning rate left at the end.
  weight_decay: 0.0       # Decoupled, as in AdamW.
  observation_noise: 0.0  # In standard deviations.
  loss: mse               # mse or likelihood. Discrete actions always use the cross-entropy.
  average_rate: 1.0       # The final policy follows the live one at this rate a policy update. 1: no average.
demos:
  held_out: 0.1           # The share of episodes, rounded down, that is only used to judge the policy.
