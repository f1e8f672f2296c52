_target_: imitation.agents.DQN
gamma: null                      # The discount.
n_step: null                     # How many steps of reward a target sums before it takes the critic's estimate.
n_step_share: null               # It sums at most this share of the mean steps between two terminations. With 0 there is no such limit.
standardize_rewards: true        # Whether the reward's mean is taken off and its deviation divided out, so that neither matters.
reward_memory: 300               # Over how many turns (for choice, batches) the reward's mean and deviation are taken. The critic needs time to follow a drifting reward.
widen_to: 2.0                    # Before the first update, a clone's scale of observations is widened until the agent's own lie within this many units. With null it is not.
batch_size: 128                  # How many rows one update learns from. For choice they are decisions, and for r2d2 sequences.
anneal_to: 0.1                   # The share of each learning rate that is left at the end.
tau: 0.02                        # How fast the target networks follow.
average_rate: 1.0                # The final policy follows the live one at this rate an update (for PPO, a turn). With 1 there is no average.
round_steps: 32                  # How many env steps, over all envs, lie between the agent's turns.
updates_per_step: 0.25           # How many updates are made for each env step.
start_steps: 500                 # How many env steps come before the first update. Under r2d2 their actions are random.
random_steps: 0                  # For how many env steps, at the start, actions are uniformly random.
replay_size: 1000000             # How many env steps the replay buffer holds.
learning_rate: 2.0e-3            # Adam's learning rate.
double: true                     # The live network chooses the target's action.
dueling: true                    # Q = V + advantages, with V from a network of its own.
critic_hidden_sizes: [128, 128]  # The widths of the hidden layers of each critic, or of DQN's network for V.
epsilon_start: 1.0               # The probability of a random action, at first.
epsilon_end: 0.05                # The probability of a random action in the long run.
epsilon_decay_steps: 3000        # In this many env steps, the gap to epsilon_end shrinks by e.
