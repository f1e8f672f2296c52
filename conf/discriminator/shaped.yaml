_target_: imitation.nets.ShapedDiscriminator
inputs: state                 # What the reward reads of a step: state, state_action or state_next_state. AIRL's g takes only the first two.
last_features: null           # Read only the last k features of a state.
hidden_sizes: [64]            # The widths of the hidden layers. In cnn the action joins before the first, and in shaped both g and h have them.
activation: relu              # The activation function: relu, tanh, leaky_relu or silu.
normalize_observations: true  # Whether the expert's and the agent's observations are standardised, by the demonstrations' statistics.
std_floor: 0.1                # Keeps a nearly constant feature from being blown up.
spectral_norm: false          # Whether every weight layer is divided by its spectral norm.
gradient_penalty: 0.1         # The weight of the gradient penalty. With 0 there is none.
penalty_center: 0.0           # The gradient norm that the penalty pulls towards: usually 0 or 1.
