_target_: imitation.training.WandbLogger
project: imitation
entity: null
group: null  # null: METHOD-AGENT-ENV.
mode: null   # online, offline or disabled. null: WANDB_MODE, else online if there is a key.
