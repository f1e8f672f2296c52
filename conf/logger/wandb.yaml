_target_: imitation.training.WandbLogger
project: imitation  # On wandb.
entity: null        # A team or a user. null: the default one.
group: null         # null: the run's name and overrides, without the seed.
mode: null          # online, offline or disabled. null: as WANDB_MODE or `wandb offline` say.
timeout: 60.0       # Seconds to wait for the server, at the start and at the end.
