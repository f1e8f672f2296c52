_target_: imitation.rewards.ConstantReward
value: 1.0                # The reward of every step. Nothing follows a termination.
