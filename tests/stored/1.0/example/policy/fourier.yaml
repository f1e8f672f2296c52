_target_: fourier.FourierPolicy
hidden_sizes: [64]
