"""The key `device`."""

import torch

from imitation.errors import ImitationError, one_line


def resolve_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
        # Statistics need float64, which MPS lacks.
        torch.zeros(1, dtype=torch.float64, device=device).item()
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:
        raise ImitationError(
            f"device={name} is not available here ({one_line(error, 120)}). "
            "Use device=cpu, or device=auto."
        ) from error
    return device
