# GAIL's reward, plus one for moving as the expert did nearby.
defaults: [gail, _self_]

_target_: imitation.rewards.GAILProximity
proximity_weight: 2.0     # What a step earns, besides GAIL's reward, for being a demonstrated one.
proximity_width: 1.0      # The distance from the nearest one, in standard deviations, at which it earns 1/e of that.
proximity_progress: true  # Whether it must also move as the expert did there. With false, standing still in a demonstrated state is paid.
proximity_memory: 10000   # Over how many env steps visits are counted. A place pays less the more often the agent is there than the expert. With null it does not, nor where the agent's batches have demonstration rows.
