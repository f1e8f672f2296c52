_target_: imitation.agents.TD3
gamma: 0.99                      # The discount.
n_step: 3                        # Steps of reward before the critic's estimate.
batch_size: 128                  # Rows of an update.
actor_learning_rate: 1.0e-3      # Of Adam.
critic_learning_rate: 3.0e-3     # Of Adam.
anneal_to: 0.1                   # The share of the learning rates left at the end.
critic_hidden_sizes: [128, 128]  # Of each critic.
critic_layer_norm: true          # After each hidden layer.
num_critics: 2                   # Targets take their minimum.
tau: 0.02                        # How fast the target critics follow.
average_rate: 1.0                # The final policy follows the live one at this rate a policy update. 1: no average.
round_steps: 32                  # Env steps between turns.
updates_per_step: 0.25           # Critic updates for each env step.
actor_every: 2                   # Critic updates for each actor update.
actor_start_updates: 0           # Critic updates before the first actor update.
start_steps: 500                 # Env steps before the first update.
random_steps: 0                  # Env steps with uniform actions.
replay_size: 1000000             # The newest env steps that it learns from.
exploration_noise: 0.1           # Its deviation, where the action's bounds are -1 and 1.
target_noise: 0.2                # Smooths the target policy.
target_noise_clip: 0.5           # Bounds that noise.
