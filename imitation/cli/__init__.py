"""The `imitate` command: one module a subcommand."""

import gc
import io
import signal
import sys
from importlib import import_module

from imitation import __version__
from imitation.errors import ImitationError, suggestion
from imitation.runs.settings import by_key, refuse_repeats

COMMANDS = {
    "train": "Train a policy. -m sweeps, and resume=RUN continues a run.",
    "evaluate": "Score a saved policy, also in a changed env or under noise.",
    "inspect": "Look inside a run's reward.",
    "record": "Record demonstrations from a person, a run, a function, a zip or a script.",
    "mark": "Mark episodes as successes or failures, to correct an inferred goal.",
    "check": "Say how demonstrations were read, and what is wrong with them.",
    "report": "Make tables and figures of a sweep.",
    "export": "Write a saved policy as an ONNX file or a torch program.",
    "dashboard": "Publish a wandb dashboard.",
    "completion": "Set up Tab completion for bash or zsh.",
}

HELP = """\
usage: imitate COMMAND [key=value ...]

{commands}

examples:
  imitate train
  imitate train env=walker2d demos.path=mine.npz seed=1
  imitate check demos.path=mine.csv env=walker2d
  imitate evaluate run=outputs/DATE/RUN
  imitate report runs=outputs/DATE/SWEEP

`imitate COMMAND --help` lists a command's keys.\
"""


def as_process() -> int:
    # Looking for garbage among all that torch imports takes half a second.
    gc.set_threshold(20_000)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal may lack a label's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    return main()


def main(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit code."""
    command, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        if command in ("-h", "--help"):
            print(HELP.format(commands="\n".join(f"  {k:<11}{v}" for k, v in COMMANDS.items())))
        elif command == "--version":
            print(__version__)
        elif command in COMMANDS:
            if command in ("train", "check") and "resume" not in by_key(rest):
                refuse_repeats(rest)  # A resumed run's command may repeat its first, and add to it.
            _run(command, rest)
        else:
            raise ImitationError(f"There is no command {command}. {suggestion(command, COMMANDS)}")
    except ImitationError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        if error.filename is None:
            raise
        fix = "Check the path, its permissions and the free space."
        print(f"error: Cannot use {error.filename}: {error.strerror}. {fix}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        return 128 + int(getattr(interrupt, "signal_number", signal.SIGINT))
    return 0


def _run(command: str, arguments: list[str]) -> None:
    """A module has a function of the command's name, and a `main` if it reads the line itself."""
    from imitation.cli.options import call_with_options  # --help need not wait for pydantic.

    module = import_module(f"imitation.cli.{command}")
    if hasattr(module, "main"):
        module.main(arguments)
    else:
        call_with_options(getattr(module, command), arguments, getattr(module, "OVERRIDING", ()))
