# GAIL's reward, plus one for being near a demonstrated state.
defaults: [gail, _self_]

_target_: imitation.rewards.GAILProximity
absorbing_depth: null  # The absorbing state's logit is at most this many deviations below the agent's mean. With null it may fall to the clip.
proximity_weight: 2.0  # What a step earns, besides GAIL's reward, for ending in a demonstrated state.
proximity_width: 1.0   # The distance from the nearest one, in standard deviations, at which it earns 1/e of that.
