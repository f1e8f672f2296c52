# @package _global_
defaults:
  - override /guidance: none

reward_model:
  _target_: imitation.rewards.TREX
  ranks: null            # One number an episode, higher for better. null: their returns.
  members: 3             # Of the ensemble.
  updates: 300           # Of each member.
  batch_size: 32         # Pairs of snippets.
  min_snippet: 25        # In steps. Shorter episodes are used whole.
  max_snippet: 50
  learning_rate: 1.0e-3
  weight_decay: 0.01
  offset: 0.0            # Added to the standardised reward. Above 0 it pays for staying alive.
  normalize_returns: false
