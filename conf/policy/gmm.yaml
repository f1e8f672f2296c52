# A mixture of Gaussians.
defaults: [rnn, _self_]

_target_: imitation.nets.GmmPolicy
components: 5                  # How many Gaussians the mixture has.
recurrent_size: null           # The size of a GRU's state, which it carries through the episode. With null there is none.
hidden_sizes: [256, 256, 256]  # The widths of the hidden layers of mlp and cnn, or else of the residual blocks.
