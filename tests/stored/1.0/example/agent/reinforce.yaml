_target_: reinforce.Reinforce
gamma: 0.95
round_steps: 512
learning_rate: 3.0e-3
