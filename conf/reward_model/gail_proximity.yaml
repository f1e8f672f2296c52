# GAIL's reward, plus one for moving as the expert did nearby.
defaults: [gail, _self_]

_target_: imitation.rewards.GAILProximity
proximity_weight: 2.0     # What a step earns, besides GAIL's reward, for being a demonstrated one.
proximity_width: 1.0      # The distance from the nearest one, in standard deviations, at which it earns 1/e of that.
proximity_progress: true  # Whether it must also move as the expert did there. With false, standing still in a demonstrated state is paid.
proximity_waiting: 0.1    # In a move shorter than this share of its usual one, the expert waits, and any move agrees with it.
proximity_memory: auto    # Over how many env steps visits are counted. A place pays less the more often the agent is there than the expert. With null none are. With auto they are where batches have no demonstration rows.
proximity_neighbourhood: 0.2  # The distance over which a visit counts for other demonstrated states too.
