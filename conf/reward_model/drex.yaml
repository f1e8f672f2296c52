# @package _global_
defaults:
  - override /guidance: none

reward_model:
  _target_: imitation.rewards.DREX
  cloning_updates: 1000     # How many updates train the clone that is played with noise.
  noise_levels: 10          # Level i takes a random action with probability i / noise_levels.
  episodes_per_level: 5     # How many episodes each level of noise plays.
  margin: 0.3               # The least difference between the noise levels of a pair, as probabilities.
  num_members: 3            # How many networks the ensemble has.
  updates: 300              # How many updates each network, or the table, gets in all.
  batch_size: 32            # How many rows, or compared pairs, one update learns from. Where there are two sides, each gives this many.
  min_snippet: 25           # The fewest steps that a snippet has. Shorter episodes are used whole.
  max_snippet: 50           # The most steps that a snippet has.
  learning_rate: 1.0e-3     # Adam's learning rate.
  weight_decay: 0.01        # How strongly weights shrink at each update, as in AdamW.
  offset: 0.0               # Added to the standardised reward. Above 0 it pays for staying alive.
