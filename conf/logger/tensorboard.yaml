# Events go in the run's folder, under tensorboard/.
_target_: imitation.training.TensorBoardLogger
