# @package _global_
hydra:
  launcher:
    n_jobs: ${imitation.workers:${oc.select:threads,1},${oc.select:cores,1}}  # The cores, divided by those of a job.
    batch_size: 1                  # Skipped jobs are quick, and would make joblib bundle the rest.
