# TD3 with its three additions off.
defaults: [td3, _self_]

_target_: imitation.agents.DDPG
num_critics: 1     # Targets take their minimum.
actor_every: 1     # Critic updates for each actor update.
target_noise: 0.0  # Smooths the target policy.
