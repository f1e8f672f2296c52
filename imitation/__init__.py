"""Imitation and reward learning on gymnasium. The names in `__all__` are public."""

import warnings

import lazy_loader

from imitation_hydra import clash

__version__ = "1.2.0"

if _message := clash():
    warnings.warn(_message, stacklevel=2)

# Each is imported on first use, so that the command line answers without torch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
