_target_: imitation.agents.TD3
gamma: null                      # The discount.
n_step: null                     # How many steps of reward a target sums before it takes the critic's estimate.
n_step_share: null               # It sums at most this share of the mean steps between two terminations. With 0 there is no such limit.
standardize_rewards: true        # Whether the reward's mean is taken off and its deviation divided out, so that neither matters.
reward_memory: 300               # Over how many turns (for choice, batches) the reward's mean and deviation are taken. The critic needs time to follow a drifting reward.
widen_to: 2.0                    # Before the first update, a clone's scale of observations is widened until the agent's own lie within this many units. With null it is not.
observation_gain: null           # The factor on standardised observations. Hundreds of them would drown the action in a critic.
batch_size: 128                  # How many rows one update learns from. For choice they are decisions, and for r2d2 sequences.
actor_learning_rate: 1.0e-3      # Adam's learning rate for the policy.
critic_learning_rate: 3.0e-3     # Adam's learning rate for the critics.
anneal_to: 0.1                   # The share of each learning rate that is left at the end.
critic_hidden_sizes: [128, 128]  # The widths of the hidden layers of each critic, or of DQN's network for V.
critic_layer_norm: true          # Whether the critics have layer normalisation after each hidden layer.
num_critics: 2                   # How many critics there are. Targets take their minimum.
tau: 0.02                        # How fast the target networks follow.
average_rate: 0.004              # The final policy follows the live one at this rate an update (for PPO, a turn). With 1 there is no average.
round_steps: 32                  # How many env steps, over all envs, lie between the agent's turns.
updates_per_step: 0.25           # How many updates are made for each env step.
actor_every: 2                   # How many critic updates are made for each actor update.
actor_start_updates: 0           # How many critic updates come before the first actor update.
start_steps: 500                 # How many env steps come before the first update. Under r2d2 their actions are random.
random_steps: 0                  # For how many env steps, at the start, actions are uniformly random.
replay_size: 1000000             # How many env steps the replay buffer holds.
exploration_noise: 0.1           # The deviation of the exploration noise, where the action's bounds are -1 and 1.
target_noise: 0.2                # The deviation of the noise that smooths the target policy's actions.
target_noise_clip: 0.5           # The most that the target policy's noise may be, either way.
saturation_weight: 1.0           # The weight of a penalty on actions beyond 2 before tanh, where the policy would get no gradient.
residual: null                   # Whether even a plain clone is frozen, and a correction to it is learned.
residual_scale: null             # The largest correction, in deviations of the clone's actions.
