_target_: imitation.rewards.OptimalTransport
inputs: state             # What the reward reads of a step: state, state_action or state_next_state.
credit: marginal          # A step's part of the cost: marginal, its dual potential, or plan, how far its mass moves, as published.
width: 0.35               # The reward falls by e over this distance from the demonstrations, in standard deviations.
epsilon: 0.01             # The weight of the plan's entropy. More spreads a step's mass over more points.
rounds: 100               # How many rounds of Sinkhorn's algorithm find a plan.
points: 250               # A demonstration is thinned to at most this many steps.
expert_share: 0.25        # The share of an off-policy agent's batches that are demonstration rows, if those have actions.
