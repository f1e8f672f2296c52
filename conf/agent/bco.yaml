# @package _global_
# It learns from its own steps which action leads where, labels the demonstrated states so, and clones them.
defaults:
  - override /guidance: none
  - override /reward_model: env

agent:
  _target_: imitation.agents.BCO
  random_steps: 1000      # For how many env steps, at the start, actions are uniformly random.
  noise: 0.2              # The share of the actions after random_steps that are random too.
  round_steps: 256        # How many env steps, over all envs, lie between the agent's turns.
  updates_per_step: 0.25  # How many updates are made for each env step.
  batch_size: 128         # How many rows one update learns from. For choice they are decisions, and for r2d2 sequences.
  learning_rate: 2.0e-3   # Adam's learning rate.
  anneal_to: 0.1          # The share of each learning rate that is left at the end.
  average_rate: 0.02      # The final policy follows the live one at this rate an update (for PPO, a turn). With 1 there is no average.
  replay_size: 1000000    # How many env steps the replay buffer holds.
