# @package _global_
hydra:
  sweeper:
    direction: maximize
    study_name: imitation
    storage: sqlite:///${hydra.sweep.dir}/optuna.db
    n_jobs: ${imitation.workers:${oc.select:threads,1},${oc.select:cores,1}}  # Trials in a batch.
    max_failure_rate: 1.0          # A trial that diverges does not end the search.
