# @package _global_
defaults:
  - override /guidance: none
  - override /policy: rnn

agent:
  _target_: imitation.agents.R2D2
  gamma: 0.99               # The discount.
  least_gamma: 0.95         # The discount of the family's last member, which gets the whole bonus. The first has gamma.
  members: 4                # How many members the family has. With 1, the one member gets the whole bonus.
  n_step: 5                 # How many steps of reward a target sums before it takes the critic's estimate.
  sequence_steps: 20        # How many consecutive steps of a sequence are learned from. Sequences overlap by half.
  burn_in: 10               # For how many steps before a sequence the stored recurrent state is brought up to date.
  priority_exponent: 0.9    # The exponent of the priorities. With 0, replay is uniform.
  importance_exponent: 0.6  # The exponent of the importance weights in prioritised replay.
  epsilon: 0.4              # The first env's probability of a random action. The last env has its fourth power.
  learning_rate: 1.0e-3     # Adam's learning rate.
  anneal_to: 0.1            # The share of each learning rate that is left at the end.
  batch_size: 32            # How many rows one update learns from. For choice they are decisions, and for r2d2 sequences.
  tau: 0.02                 # How fast the target networks follow.
  average_rate: 1.0         # The final policy follows the live one at this rate an update (for PPO, a turn). With 1 there is no average.
  round_steps: 64           # How many env steps, over all envs, lie between the agent's turns.
  updates_per_step: 0.03    # How many updates are made for each env step.
  start_steps: 500          # How many env steps come before the first update. Under r2d2 their actions are random.
  replay_size: 200000       # How many env steps the replay buffer holds.
