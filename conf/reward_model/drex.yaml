# @package _global_
defaults:
  - override /guidance: none

reward_model:
  _target_: imitation.rewards.DREX
  cloning_updates: 1000     # Of the clone that is played with noise.
  noise_levels: 10          # Level i takes a random action with probability i / noise_levels.
  episodes_per_level: 5     # Their steps count towards steps.
  margin: 0.3               # The least difference of that probability within a pair.
  num_members: 3            # Of the ensemble.
  updates: 300              # Of each member.
  batch_size: 32            # Pairs of snippets.
  min_snippet: 25           # In steps. Shorter episodes are used whole.
  max_snippet: 50           # In steps.
  learning_rate: 1.0e-3     # Of Adam.
  weight_decay: 0.01        # Decoupled, as in AdamW.
  offset: 0.0               # Added to the standardised reward. Above 0 it pays for staying alive.
  normalize_returns: false  # Divide by the running deviation of the discounted return.
