_target_: imitation.nets.MlpPolicy
hidden_sizes: [128, 128]      # Of the hidden layers.
activation: relu              # relu, tanh, leaky_relu or silu.
normalize_observations: true  # By the demonstrations if guided, else by the steps so far.
std_floor: 0.1                # Keeps a nearly constant feature from being blown up.
observation_clip: 10.0        # Of normalised observations. Near 2, unseen states look like seen ones.
