_target_: imitation.nets.MlpDiscriminator
inputs: state_action          # state, state_action or state_next_state.
last_features: null           # Read only the last k features of a state.
hidden_sizes: [64]            # Of the hidden layers.
activation: relu              # relu, tanh, leaky_relu or silu.
normalize_observations: true  # Both sides, by the demonstrations' statistics.
std_floor: 0.1                # Keeps a nearly constant feature from being blown up.
spectral_norm: false          # On every weight layer.
gradient_penalty: 0.3         # Its weight. 0 is off.
penalty_center: 0.0           # The gradient norm that it pulls towards: usually 0 or 1.
