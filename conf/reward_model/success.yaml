# The env's success signal. With guidance, demonstrations are replayed beside the agent's steps, as in RLPD.
_target_: imitation.rewards.Success
goal_weight: 4.0  # The weight with which reward_model=goal's reward is added, where a goal was inferred.
