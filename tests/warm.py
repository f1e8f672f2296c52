"""What a process does once before it runs many tests, or forks their commands."""

import torch

from tests import remembering

torch.set_num_threads(1)
remembering.install()
