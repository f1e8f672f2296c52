"""key=value arguments of the commands that compose no config."""

import inspect
from collections.abc import Callable
from functools import partial

from imitation.data.arguments import construct
from imitation.errors import ImitationError, suggestion


def call_with_options(command: Callable[..., None], arguments: list[str]) -> None:
    """The function's parameters are the keys, and its docstring is the help."""
    if "-h" in arguments or "--help" in arguments:
        print(inspect.getdoc(command))
        return
    parameters, options = inspect.signature(command).parameters, split_options(arguments)
    for key in options.keys() - parameters.keys():
        raise ImitationError(f"There is no key {key}. {suggestion(key, parameters)}")
    for key, parameter in parameters.items():
        if parameter.default is parameter.empty and key not in options:
            usage = (inspect.getdoc(command) or "").splitlines()[0]
            raise ImitationError(f"{key}= is missing. {usage}")
    construct("", partial(command, **options))


def split_options(arguments: list[str]) -> dict[str, str]:
    options = {}
    for argument in arguments:
        key, equals, value = argument.partition("=")
        if not equals:
            raise ImitationError(f"Cannot read the argument {argument}. Write it as key=value.")
        options[key] = unquoted(value)
    return options


def unquoted(value: str) -> str:
    quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
    return value[1:-1] if quoted else value
