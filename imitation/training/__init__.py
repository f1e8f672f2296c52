"""The loop, its selection and its evaluation. Configs name the loggers by the paths here."""

from imitation.monitoring.loggers import Logger as Logger
from imitation.monitoring.tensorboard_logger import TensorBoardLogger as TensorBoardLogger
from imitation.monitoring.wandb_logger import WandbLogger as WandbLogger
from imitation.training.algorithm import NestedAlgorithm as NestedAlgorithm
