# TD3 with its three additions off.
defaults: [td3, _self_]

_target_: imitation.agents.DDPG
num_critics: 1
actor_every: 1
target_noise: 0.0
