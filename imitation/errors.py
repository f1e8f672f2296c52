"""Errors that the user can fix. The commands print them without a traceback."""

import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from typing import Any

FAILURES = (Exception, SystemExit)
"""Of a user's own code. Its `sys.exit(0)` must not pass for our success."""


class ImitationError(Exception):
    """Its message names the cause and the fix."""


class MissingDemosError(ImitationError):
    """The command line adds how to make some."""


class NoRewardError(ImitationError):
    """The run learned none."""


class DamagedFileError(ImitationError):
    """A stored file does not hold what was written."""


class NonFiniteError(ImitationError):
    """A quantity of the training became NaN or infinite."""

    def __init__(self, quantity: str) -> None:
        super().__init__(quantity)
        self.quantity = quantity

    def __str__(self) -> str:
        return (
            f"{self.quantity} is not finite. Lower the learning rates, "
            "or set reward_model.normalize_returns=true if the rewards are large."
        )


class Interrupted(KeyboardInterrupt):
    """Not an Exception, so that it ends a sweep as well as its job."""

    def __init__(self, signal_number: int, is_urgent: bool = False) -> None:
        super().__init__(signal_number)
        self.signal_number, self.is_urgent = signal_number, is_urgent


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence with the choice nearest to a misspelt word, or with all of them."""
    options = sorted(set(choices) - {word})
    section = word[: word.rfind(".") + 1]
    if not all(option.startswith(section) for option in options):
        section = ""
    # A section that all of them share would make any two look alike.
    name, *names = (each.removeprefix(section) for each in (word, *options))
    like = get_close_matches(name, names, n=1) or [x for x in names if x.startswith(f"{name}_")]
    return f"Did you mean {section}{like[0]}?" if like else f"Choose from: {', '.join(options)}."


def import_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise ImitationError(
            f"{purpose} needs {module.partition('.')[0]} ({error}). "
            f"Install it with: pip install 'imitation-hydra[{extra}]'"
        ) from error


def one_line(text: object, most: int = 400) -> str:
    """Text from a user or a file, short and free of control characters."""
    words = " ".join(str(text)[: 4 * most].split())
    safe = "".join(c if c.isprintable() else repr(c)[1:-1] for c in words)
    return safe if len(safe) <= most else f"{safe[: most - 3]}..."


def described(error: BaseException, during: str = "") -> str:
    """An error in a user's own code, with the line that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f", at {frames[-1].filename}:{frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{during}{place}: {one_line(error, 200)}"
