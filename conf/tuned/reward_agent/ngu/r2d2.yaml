# @package _global_
steps: 300000
agent:
  gamma: 0.95  # With more, a wasted step costs less than the network's noise, and the policy stalls.
  least_gamma: 0.9
  n_step: 3    # Longer returns credit one member with what the others did next.
  sequence_steps: 12
  burn_in: 4
  tau: 0.05
  updates_per_step: 0.04
