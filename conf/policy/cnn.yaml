_target_: imitation.nets.CnnPolicy
convolutions: null            # [[channels, kernel, stride], ...]. null: by the image's size.
embedding_size: 128           # Of each image.
hidden_sizes: [128]           # Of the hidden layers.
activation: relu              # relu, tanh, leaky_relu or silu.
normalize_observations: true  # Pixels too, which takes away a still background.
std_floor: 0.1                # Keeps a nearly constant feature from being blown up.
observation_clip: 10.0        # Of normalised observations. Near 2, unseen states look like seen ones.
random_shift: 0               # Move the images of each batch by up to this many pixels.
