# @package _global_
# A job takes one of the cluster's CPUs. If its worker dies, Ray retries it, and it resumes.
hydra:
  launcher:
    ray:
      init:
        object_store_memory: null  # Or the launcher sets one, which an existing cluster refuses.
      remote:
        scheduling_strategy: SPREAD
