_target_: imitation.nets.MlpPolicy
hidden_sizes: [128, 128, 128]  # The widths of the hidden layers of mlp and cnn, or else of the residual blocks.
activation: silu               # The activation function: relu, tanh, leaky_relu or silu.
normalize_observations: true   # Whether observations are standardised: by the demonstrations if guided, else by the steps so far. In pictures that takes away a still background.
std_floor: 0.03                # Keeps a nearly constant feature from being blown up.
observation_clip: 10.0         # The bound on standardised observations. Near 2, unseen states look like seen ones.
magnify_gaps: null             # Whether it sees the gaps magnified between numbers that meet in the demonstrations.
history: 1                     # How many of the latest observations the policy sees.
chunk: 1                       # How many consecutive actions it predicts at once.
execute: null                  # How many of a chunk's actions it takes before it predicts again. With null it takes half.
ensemble: null                 # Predict at every step and average, with the weight exp(-this * i) for the i-th oldest prediction. With null there is no averaging.
