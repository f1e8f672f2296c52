# GAIL's reward, plus one for moving as the expert did nearby.
defaults: [gail, _self_]

_target_: imitation.rewards.GAILProximity
proximity_weight: 2.0     # The weight of the nearest-neighbour reward, beside GAIL's.
proximity_width: 1.0      # As `width` of reward_model=proximity.
proximity_progress: true  # As `progress` of reward_model=proximity.
proximity_waiting: 0.1    # As `waiting` of reward_model=proximity.
proximity_memory: auto    # As `memory` of reward_model=proximity.
proximity_neighbourhood: 0.2  # As `neighbourhood` of reward_model=proximity.
