# TD3 with its three additions off.
defaults: [td3, _self_]

_target_: imitation.agents.DDPG
num_critics: 1     # How many critics there are. Targets take their minimum.
actor_every: 1     # How many critic updates are made for each actor update.
target_noise: 0.0  # The deviation of the noise that smooths the target policy's actions.
