"""The nested algorithm, the one loop, and what a run leaves behind."""

from imitation.training.algorithm import NestedAlgorithm
from imitation.training.loggers import Logger
from imitation.training.loop import Schedule, train
from imitation.training.tensorboard_logger import TensorBoardLogger
from imitation.training.wandb_logger import WandbLogger

__all__ = ["Logger", "NestedAlgorithm", "Schedule", "TensorBoardLogger", "WandbLogger", "train"]
