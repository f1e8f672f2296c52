# @package _global_
# It asks `expert` for the action in every state that it visits, so `steps` counts labels too.
# A person, or a function that returns None, instead takes over at will, and only those steps are labels.
defaults:
  - override /guidance: none
  - override /reward_model: env

steps: 10000  # How many env steps it takes, and so how many labels it asks for.
agent:
  _target_: imitation.agents.DAgger
  expert_steps: 1000     # Over this many env steps, the share of steps that the expert plays falls from 1 to 0.
  rescue_error: 0.2      # The expert also plays where the policy's action is this far from its own, as a root mean square of actions scaled to [-1, 1]. With null it never does.
  action_noise: 0.15     # The deviation of the noise on continuous actions that are played, scaled to [-1, 1]. Labels have none.
  demo_updates: 1000     # How many updates it makes on the demonstrations before the first step.
  round_steps: 256       # How many env steps, over all envs, lie between the agent's turns.
  updates_per_step: 1.5  # How many updates are made for each env step.
  batch_size: 256        # How many rows one update learns from. For choice they are decisions, and for r2d2 sequences.
  learning_rate: 4.0e-3  # Adam's learning rate.
  anneal_to: 0.02        # The share of each learning rate that is left at the end.
  weight_decay: 0.1      # How strongly weights shrink at each update, as in AdamW.
  loss: mse              # The loss: mse or likelihood. Discrete actions always use the cross-entropy.
  average_rate: 0.02     # The final policy follows the live one at this rate an update (for PPO, a turn). With 1 there is no average.
  replay_size: 1000000   # How many env steps the replay buffer holds.
