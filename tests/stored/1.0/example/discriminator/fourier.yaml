_target_: fourier.FourierDiscriminator
size: 256
