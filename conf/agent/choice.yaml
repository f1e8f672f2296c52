# Best-of-N, for a clone that samples: a critic chooses among several of its chunks.
_target_: imitation.agents.Choice
gamma: null                      # The discount. With null the recipe chooses.
candidates: 8                    # How many chunks the clone samples for each decision.
critic_hidden_sizes: [128, 128]  # The widths of each critic's hidden layers.
learning_rate: 1.0e-3            # Adam's learning rate.
anneal_to: 0.1                   # The share of each learning rate that is left at the end.
batch_size: 256                  # How many decisions one update learns from.
tau: 0.02                        # How fast the target networks follow.
reward_memory: 300               # Over how many batches the reward's mean and deviation are taken.
round_steps: 256                 # How many env steps, over all envs, lie between the agent's turns.
updates_per_step: 0.03           # How many updates are made for each env step. With null the recipe chooses.
start_steps: 2000                # How many env steps come before the first update.
replay_size: 1000000             # The newest env steps that it learns from.
