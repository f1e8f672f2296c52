_target_: imitation.agents.PPO
gamma: 0.99                    # The discount.
gae_lambda: 0.95               # Of the advantage estimate.
round_steps: 1024              # Env steps in a rollout, over all envs.
epochs: 10                     # Passes over a rollout.
batch_size: 256                # Rows of an update.
learning_rate: 1.0e-3          # Of Adam.
anneal_to: 0.1                 # The share of the learning rate left at the end.
clip: 0.2                      # How far the probability ratio may move from 1.
value_clip: null               # How far a value may move in a turn. null is off.
dual_clip: null                # Bounds the loss of a negative advantage, such as 3. null is off.
value_weight: 0.5              # Of the value loss.
entropy_weight: 0.0            # Of the entropy bonus.
max_grad_norm: 0.5             # Larger gradients are scaled down.
critic_hidden_sizes: [64, 64]  # Of each critic.
critic_activation: relu        # relu, tanh, leaky_relu or silu.
initial_log_std: -0.5          # Of the exploration, before tanh.
average_rate: 1.0              # The final policy follows the live one at this rate a turn. 1: no average.
