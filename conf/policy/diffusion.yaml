# Denoising diffusion, on the same network as flow matching.
defaults: [flow, _self_]

_target_: imitation.nets.DiffusionPolicy
