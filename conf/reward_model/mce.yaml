# @package _global_
defaults:
  - override /guidance: none

reward_model:
  _target_: imitation.rewards.MCE
  updates: 300              # How many updates each network, or the table, gets in all.
  learning_rate: 0.3        # Adam's learning rate, which falls to 0 over the updates.
  plan: true                # Whether the planned policy is the run's, with no env steps. If not, the agent learns from the reward.
