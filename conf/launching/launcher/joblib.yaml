# @package _global_
hydra:
  launcher:
    n_jobs: ${workers:${threads}}  # The cores, divided by the threads of a job.
    batch_size: 1                  # Skipped jobs are quick, and would make joblib bundle the rest.
