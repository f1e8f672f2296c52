_target_: imitation.rewards.Proximity
width: 1.0                # The reward falls by e over this distance from the demonstrations, in standard deviations.
progress: true            # Whether a step must also move as the expert did there.
waiting: 0.1              # In a move shorter than this share of its usual one, the expert waits, and any move agrees with it.
memory: auto              # Over how many env steps visits are counted. With null none are. With auto they are where batches have no demonstration rows.
neighbourhood: 0.2        # The distance over which a visit counts for other demonstrated states too.
