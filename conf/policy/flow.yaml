# Flow matching.
defaults: [rnn, _self_]

_target_: imitation.nets.FlowPolicy
history: 2                     # How many of the latest observations the policy sees.
chunk: 16                      # How many consecutive actions it predicts at once.
sampling_steps: 5              # In how many steps noise is turned into a chunk.
recurrent_size: null           # The size of a GRU's state, which it carries through the episode. With null there is none.
hidden_sizes: [256, 256, 256]  # The widths of the hidden layers of mlp and cnn, or else of the residual blocks.
