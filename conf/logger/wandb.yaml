_target_: imitation.training.WandbLogger
project: imitation  # The project on wandb.
entity: null        # The team or user on wandb. With null it is the default one.
group: null         # The group on wandb. With null it is the run's name and overrides, without the seed.
mode: null          # Whether wandb is online, offline or disabled. With null, WANDB_MODE or `wandb offline` decides.
timeout: 60.0       # Seconds to wait for the server, at the start and at the end.
