# A recurrent network that regresses the actions.
_target_: imitation.nets.RnnPolicy
history: 1                    # How many of the latest observations the policy sees.
chunk: 1                      # How many consecutive actions it predicts at once.
execute: null                 # How many of a chunk's actions it takes before it predicts again. With null it takes half.
ensemble: null                # Predict at every step and average, with the weight exp(-this * i) for the i-th oldest prediction. With null there is no averaging.
recurrent_size: 128           # The size of a GRU's state, which it carries through the episode. With null there is none.
recurrent_steps: 32           # Over how many consecutive steps the GRU is cloned, and so how far back it learns to remember.
hidden_sizes: [128]           # The widths of the hidden layers of mlp and cnn, or else of the residual blocks.
activation: silu              # The activation function: relu, tanh, leaky_relu or silu.
convolutions: null            # The layers, as [[channels, kernel, stride], ...]. With null they suit the image's size.
embedding_size: 128           # How many numbers each image is reduced to, and a long vector before a GRU.
random_shift: 4               # Move the images of each batch by up to this many pixels.
normalize_observations: true  # Whether observations are standardised: by the demonstrations if guided, else by the steps so far. In pictures that takes away a still background.
std_floor: 0.03               # Keeps a nearly constant feature from being blown up.
observation_clip: 10.0        # The bound on standardised observations. Near 2, unseen states look like seen ones.
magnify_gaps: null            # Whether it sees the gaps magnified between numbers that meet in the demonstrations.
