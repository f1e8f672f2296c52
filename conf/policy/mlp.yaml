_target_: imitation.nets.MlpPolicy
hidden_sizes: [128, 128, 128]  # The widths of the hidden layers.
activation: silu               # The activation function: relu, tanh, leaky_relu or silu.
normalize_observations: true   # By the demonstrations if guided, else by the steps so far.
std_floor: 0.03                # Keeps a nearly constant feature from being blown up.
observation_clip: 10.0         # The bound on standardised observations. Near 2, unseen states look like seen ones.
