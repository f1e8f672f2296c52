# Pays for reaching the goal that the demonstrations show, and for progress along them. It reads no signal of the env.
_target_: imitation.rewards.GoalReward
progress_weight: 0.5  # What the last state of a demonstration pays for its progress. The goal's centre pays 1 more.
width: 0.7            # At what distance from a demonstrated state its progress counts 1/e, in standard deviations.
