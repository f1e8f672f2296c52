# Best-of-N, for a clone that samples: a critic chooses among several of its chunks.
_target_: imitation.agents.Choice
gamma: null                      # The discount.
candidates: 8                    # How many chunks the clone samples for each decision.
critic_hidden_sizes: [128, 128]  # The widths of the hidden layers of each critic, or of DQN's network for V.
learning_rate: 1.0e-3            # Adam's learning rate.
anneal_to: 0.1                   # The share of each learning rate that is left at the end.
batch_size: 256                  # How many rows one update learns from. For choice they are decisions, and for r2d2 sequences.
tau: 0.02                        # How fast the target networks follow.
reward_memory: 300               # Over how many turns (for choice, batches) the reward's mean and deviation are taken. The critic needs time to follow a drifting reward.
round_steps: 256                 # How many env steps, over all envs, lie between the agent's turns.
updates_per_step: 0.03           # How many updates are made for each env step.
start_steps: 2000                # How many env steps come before the first update. Under r2d2 their actions are random.
replay_size: 1000000             # How many env steps the replay buffer holds.
