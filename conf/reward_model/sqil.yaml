_target_: imitation.rewards.SQIL
