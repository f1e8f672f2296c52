# @package _global_
# Cloning takes no env steps and learns no reward. Its schedule counts updates.
defaults:
  - override /guidance: none
  - override /reward_model: env

agent:
  _target_: imitation.agents.BC
  updates: null           # How many updates are made in all, when it takes no env steps.
  batch_size: 128         # How many rows one update learns from. For choice they are decisions, and for r2d2 sequences.
  learning_rate: 1.0e-3   # Adam's learning rate.
  anneal_to: 0.1          # The share of each learning rate that is left at the end.
  weight_decay: 0.0       # How strongly weights shrink at each update, as in AdamW.
  observation_noise: 0.0  # The noise that is added to cloned observations, in their standard deviations.
  loss: mse               # The loss: mse or likelihood. Discrete actions always use the cross-entropy.
  refit: true             # Whether the policy also learns from the held-out episodes, while a twin that does not is judged on them.
  patience: 0.2           # Early stopping's patience, as a share of the updates. It also waits as long as the held-out loss fell. With null it never stops early.
  average_rate: 1.0       # The final policy follows the live one at this rate an update (for PPO, a turn). With 1 there is no average.
demos:
  held_out: 0.1           # The share of episodes, rounded down, that is set aside to judge the policy.
