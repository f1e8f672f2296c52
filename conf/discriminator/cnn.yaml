_target_: imitation.nets.CnnDiscriminator
inputs: state_action          # state, state_action or state_next_state.
convolutions: null            # [[channels, kernel, stride], ...]. null: by the image's size.
embedding_size: 64            # Of each image.
hidden_sizes: [64]            # The action joins before the first.
activation: relu              # relu, tanh, leaky_relu or silu.
normalize_observations: true  # Pixels too, which takes away a still background.
std_floor: 0.1                # Keeps a nearly constant feature from being blown up.
spectral_norm: false          # On every weight layer.
gradient_penalty: 0.3         # Its weight. 0 is off.
penalty_center: 0.0           # The gradient norm that it pulls towards: usually 0 or 1.
random_shift: 0               # In adversarial methods, move each batch's images by up to this many pixels.
