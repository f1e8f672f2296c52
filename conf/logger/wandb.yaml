_target_: imitation.training.WandbLogger
project: imitation
entity: null
group: null  # null: the run's name and overrides, without the seed.
mode: null   # online, offline or disabled. null: WANDB_MODE, else online if there is a key.
timeout: 60.0  # Seconds to wait for the server, at the start and at the end.
