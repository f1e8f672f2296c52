# @package _global_
# A job takes one of the cluster's CPUs. If its worker dies, Ray retries it, and it resumes.
hydra:
  launcher:
    ray:
      remote:
        scheduling_strategy: SPREAD
