_target_: imitation.rewards.GAIL
reward_type: positive     # Which function of the discriminator is the reward: airl, gail, raw, positive or fairl.
logit_clip: 5.0           # The reward reads the logit clamped to this, either way.
absorbing: true           # Score what follows a termination, instead of taking it for 0.
cap_absorbing: true       # Score the absorbing state no higher than the step that ended the episode.
absorbing_depth: 1.0      # The absorbing state's logit is at most this many deviations below the agent's mean. With null it may fall to the clip.
max_logit_gap: 2.0        # While the expert's mean logit is more than this above the agent's, the gradient penalty grows. With null it is fixed.
penalty_rate: 0.05        # How fast the logarithm of the gradient penalty's weight moves in a turn, under max_logit_gap.
learning_rate: 1.0e-3     # Adam's learning rate.
weight_decay: 0.0         # How strongly weights shrink at each update, as in AdamW.
batch_size: 128           # How many rows, or compared pairs, one update learns from. Where there are two sides, each gives this many.
updates: null             # How many updates a turn has, or a batch of questions.
epochs: null              # How many passes over the demonstrations a turn makes, in place of updates.
cover_window: false       # Size the agent's batches so that a pass uses each row of the window once.
window: 10000             # It learns from this many of the newest env steps. With null, from the whole replay buffer.
train_every: null         # How many env steps lie between the reward model's turns. With null it learns every round.
frozen: false             # Whether the reward model stays as it starts, and never learns from the agent's steps.
held_out_share: 0.0       # Share of demonstration rows kept back to measure accuracy.
