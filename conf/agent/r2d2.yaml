# @package _global_
defaults:
  - override /guidance: none
  - override /policy: rnn

agent:
  _target_: imitation.agents.R2D2
  gamma: 0.99               # The discount of the family's first member, which ignores any bonus and is the run's policy.
  least_gamma: 0.95         # The discount of its last member, which gets the whole bonus.
  members: 4                # How many members the family has. With 1, the one member gets the whole bonus.
  n_step: 5                 # How many steps of reward a target sums before it takes the critic's estimate. With null the recipe chooses.
  sequence_steps: 20        # How many consecutive steps of a sequence are learned from. Sequences overlap by half.
  burn_in: 10               # For how many steps before them the stored recurrent state is brought up to date.
  priority_exponent: 0.9    # How strongly sequences with large errors are preferred. With 0, all are as likely.
  importance_exponent: 0.6  # How far the loss makes up for that preference.
  epsilon: 0.4              # The first env's probability of a random action. The last env has its fourth power.
  learning_rate: 1.0e-3     # Adam's learning rate.
  anneal_to: 0.1            # The share of each learning rate that is left at the end.
  batch_size: 32            # How many sequences one update learns from.
  tau: 0.02                 # How fast the target networks follow.
  average_rate: 1.0         # The final policy follows the live one at this rate an update (for PPO, a turn). With 1 there is no average.
  round_steps: 64           # How many env steps, over all envs, lie between the agent's turns.
  updates_per_step: 0.03    # How many updates are made for each env step. With null the recipe chooses.
  start_steps: 500          # How many env steps, of random actions, come before the first update.
  replay_size: 200000       # The newest env steps that it learns from.
