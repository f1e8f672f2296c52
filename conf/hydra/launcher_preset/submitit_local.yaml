# @package _global_
# For trying a Slurm sweep. It starts all jobs at once.
hydra:
  launcher:
    name: imitate
    timeout_min: 10000
