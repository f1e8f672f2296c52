statistic: mean
labels:
  gail: GAIL (ours)
  Pendulum-v1: Pendulum
order: [gail, airl, gcl]
without:
  seed: 99
