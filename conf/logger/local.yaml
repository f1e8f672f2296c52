# The run folder's own files, which are always written.
_target_: imitation.training.Logger
