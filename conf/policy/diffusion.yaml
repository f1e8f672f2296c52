# Denoising diffusion, on the same network as flow matching.
defaults: [flow, _self_]

_target_: imitation.nets.DiffusionPolicy
sampling_steps: 10  # In how many steps noise is turned into a chunk.
