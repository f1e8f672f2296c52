"""The loop, its selection and its evaluation. Configs name the loggers by the paths here."""

from imitation.training.algorithm import NestedAlgorithm as NestedAlgorithm
from imitation.training.loggers import Logger as Logger
from imitation.training.tensorboard_logger import TensorBoardLogger as TensorBoardLogger
from imitation.training.wandb_logger import WandbLogger as WandbLogger
