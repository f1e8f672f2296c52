# @package _global_
# One soft Q function stands for the reward and the policy. Offline, its schedule counts updates.
defaults:
  - override /guidance: none
  - override /reward_model: env

agent:
  _target_: imitation.agents.IQ
  online: true                     # Whether it steps the env, if there is one.
  updates: 2000                    # How many updates are made in all, when it takes no env steps.
  gamma: 0.98                      # The discount.
  temperature: 0.03                # The weight of entropy against reward, or the value from which that is learned.
  divergence: 0.5                  # The c of the loss's term r^2 / 4c, which keeps rewards within 2c.
  batch_size: 128                  # How many rows one update learns from. For choice they are decisions, and for r2d2 sequences.
  actor_learning_rate: 1.0e-3      # Adam's learning rate for the policy.
  critic_learning_rate: 3.0e-3     # Adam's learning rate for the critics.
  anneal_to: 0.1                   # The share of each learning rate that is left at the end.
  critic_hidden_sizes: [128, 128]  # The widths of the hidden layers of each critic, or of DQN's network for V.
  tau: 0.1                         # How fast the target networks follow.
  initial_log_std: -0.5            # The log of the exploration noise's deviation at the start, before tanh.
  average_rate: 0.01               # The final policy follows the live one at this rate an update (for PPO, a turn). With 1 there is no average.
  round_steps: 32                  # How many env steps, over all envs, lie between the agent's turns.
  updates_per_step: 0.5            # How many updates are made for each env step.
  replay_size: 1000000             # How many env steps the replay buffer holds.
demos:
  held_out: 0.1                    # The share of episodes, rounded down, that is set aside to judge the policy.
