_target_: imitation.agents.DQN
gamma: 0.99                      # The discount.
n_step: 3                        # Steps of reward before the critic's estimate.
batch_size: 128                  # Rows of an update.
anneal_to: 0.1                   # The share of the learning rate left at the end.
tau: 0.02                        # How fast the target network follows.
average_rate: 1.0                # The final policy follows the live one at this rate a policy update. 1: no average.
round_steps: 32                  # Env steps between turns.
updates_per_step: 0.25           # Updates for each env step.
start_steps: 500                 # Env steps before the first update.
random_steps: 0                  # Env steps with uniform actions.
replay_size: 1000000             # The newest env steps that it learns from.
learning_rate: 2.0e-3            # Of Adam.
double: true                     # The live network chooses the target's action.
dueling: true                    # Q = V + advantages, with V from a network of its own.
critic_hidden_sizes: [128, 128]  # Of the dueling V.
epsilon_start: 1.0               # The probability of a random action, at first.
epsilon_end: 0.05                # The same, in the long run.
epsilon_decay_steps: 3000        # In this many env steps, the gap to epsilon_end shrinks by e.
