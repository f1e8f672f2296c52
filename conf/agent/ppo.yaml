_target_: imitation.agents.PPO
gamma: null                    # The discount.
gae_lambda: 0.95               # GAE's lambda.
round_steps: 1024              # How many env steps, over all envs, lie between the agent's turns.
epochs: 10                     # How many passes the updates make over each rollout.
batch_size: 256                # How many rows one update learns from. For choice they are decisions, and for r2d2 sequences.
learning_rate: 1.0e-3          # Adam's learning rate.
anneal_to: 0.1                 # The share of each learning rate that is left at the end.
clip: 0.2                      # How far the probability ratio may move from 1.
value_clip: null               # How far a value may move in a turn. null is off.
dual_clip: null                # Bounds the loss of a negative advantage, such as 3. null is off.
value_weight: 0.5              # The weight of the value loss.
entropy_weight: 0.0            # The weight of the bonus for entropy.
max_grad_norm: 0.5             # Larger gradients are scaled down.
critic_hidden_sizes: [64, 64]  # The widths of the hidden layers of each critic, or of DQN's network for V.
critic_activation: relu        # The activation function: relu, tanh, leaky_relu or silu.
initial_log_std: -0.5          # The log of the exploration noise's deviation at the start, before tanh.
average_rate: 1.0              # The final policy follows the live one at this rate an update (for PPO, a turn). With 1 there is no average.
