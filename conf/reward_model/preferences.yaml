# @package _global_
defaults:
  - override /guidance: none

reward_model:
  _target_: imitation.rewards.Preferences
  teacher: simulated        # Who answers: simulated or person.
  questions: 400            # How many pairs of segments are shown in all.
  questions_at_once: 40     # How many questions a batch has.
  ask_every: null           # How many env steps lie between two batches of questions. With null, they fill the first two thirds of the run.
  segment_steps: 25         # How many steps a segment has.
  candidates: 10            # Of this many times as many pairs, it asks about those on which the networks disagree most.
  window: 100000            # It learns from this many of the newest env steps. With null, from the whole replay buffer.
  answers: null             # An earlier run, whose answers are learned from before any new question.
  port: 0                   # The page's port on 127.0.0.1. With 0 it is any free one.
  teacher_temperature: 0.0  # The simulated teacher prefers a segment with the probability sigmoid(its lead / this). With 0 it is exact.
  mistake_rate: 0.0         # The share of its answers that the simulated teacher turns round.
  error_rate: 0.1           # The share of answers that the loss assumes to be random.
  num_members: 3            # How many networks the ensemble has.
  updates: 100              # How many updates a turn has, or a batch of questions.
  batch_size: 32            # How many rows, or compared pairs, one update learns from. Where there are two sides, each gives this many.
  learning_rate: 2.0e-3     # Adam's learning rate.
