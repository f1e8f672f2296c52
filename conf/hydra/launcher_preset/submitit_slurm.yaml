# @package _global_
hydra:
  launcher:
    name: imitate
    cpus_per_task: ${imitation.cpus:${oc.select:threads,1},${oc.select:cores,1}}
    mem_gb: 4
    timeout_min: 240
    signal_delay_s: 120  # Time for the round to end and for a checkpoint.
    max_num_timeout: 20  # Requeues after a time-out. Those after a pre-emption are not counted.
