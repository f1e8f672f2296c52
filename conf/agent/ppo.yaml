_target_: imitation.agents.PPO
gamma: 0.99
gae_lambda: 0.95
round_steps: 1024      # Env steps in a rollout, over all envs.
epochs: 10
batch_size: 256
learning_rate: 1.0e-3
anneal_to: 0.1         # The share of the learning rate left at the end.
clip: 0.2
value_clip: null       # How far a value may move in a turn. null is off.
dual_clip: null        # Bounds the loss of a negative advantage, such as 3. null is off.
value_weight: 0.5
entropy_weight: 0.0
max_grad_norm: 0.5
critic_hidden_sizes: [64, 64]
critic_activation: relu
initial_log_std: -0.5
average_rate: 1.0      # The final policy follows the live one at this rate a turn. 1: no average.
