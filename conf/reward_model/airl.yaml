# @package _global_
defaults:
  - override /discriminator: shaped

reward_model:
  _target_: imitation.rewards.AIRL
  log_prob_weight: 0.0      # The reward is f - this * log pi. SAC adds entropy already.
  log_prob_floor: -2.0      # Of log pi, for each action dimension or discrete action.
  reward_type: raw          # airl, gail, raw, positive or fairl.
  logit_clip: 5.0           # The reward reads the logit clamped to this, either way.
  absorbing: true           # Score what follows a termination, instead of taking it for 0.
  cap_absorbing: false      # Score it no higher than the step that ended the episode.
  normalize_returns: false  # Divide by the running deviation of the discounted return.
  learning_rate: 1.0e-3     # Of Adam.
  weight_decay: 0.0         # Decoupled, as in AdamW.
  batch_size: 128           # Rows of each side.
  updates: 4                # A turn, unless epochs is set.
  epochs: null              # Passes over the demonstrations a turn.
  cover_window: false       # Size the agent's batches so that a pass uses each row of the window once.
  window: null              # Draw from the newest N env steps. null: all that the agent keeps.
  train_every: null         # Env steps between turns. null: every round.
  frozen: false             # Never train.
  held_out_share: 0.0       # Share of demonstration rows kept back to measure accuracy.
