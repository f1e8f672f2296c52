_target_: imitation.rewards.Proximity
width: 1.0                # The distance from the nearest demonstrated state, in standard deviations, at which the reward is 1/e.
progress: true            # Whether a step must also move as the expert did there. With false, standing still in a demonstrated state is paid.
memory: 10000             # Over how many env steps visits are counted. A place pays less the more often the agent is there than the expert. With null it does not, nor where the agent's batches have demonstration rows.
normalize_returns: false  # Divide by the running deviation of the discounted return.
