"""key=value arguments of the commands that compose no config."""

import inspect
from collections.abc import Callable
from functools import partial

from pydantic import BeforeValidator

from imitation.data.arguments import construct
from imitation.errors import ImitationError, suggestion
from imitation.runs.settings import refuse_repeats, values_by_key

ANY_OTHER = "*"
COMMA_SEPARATED = BeforeValidator(lambda text: text.strip("[]").split(","))


def call_with_options(
    command: Callable[..., None], arguments: list[str], overriding: tuple[str, ...] = ()
) -> None:
    """The function's parameters are the keys, and its docstring is the help.

    Arguments about the groups or keys in `overriding` are for Hydra, and come as `overrides`.
    """
    if "-h" in arguments or "--help" in arguments:
        print(inspect.getdoc(command))
        return
    refuse_repeats(arguments)
    parameters = dict(inspect.signature(command).parameters)
    has_overrides = parameters.pop("overrides", None)
    starts = tuple(f"{name}{mark}" for name in overriding for mark in "=.")
    others = (each for each in arguments if each.partition("=")[0] not in parameters)
    overrides = [o for o in others if ANY_OTHER in overriding or o.lstrip("+~").startswith(starts)]
    options = values_by_key(each for each in arguments if each not in overrides)
    runtime = {"overrides": overrides} if has_overrides else {}
    for key in options.keys() - parameters.keys():
        raise ImitationError(
            f"There is no key {key}. {suggestion(key, [*parameters, *overriding])}"
        )
    for key, parameter in parameters.items():
        if parameter.default is parameter.empty and key not in options:
            usage = (inspect.getdoc(command) or "").splitlines()[0]
            raise ImitationError(f"{key}= is missing. {usage}")
    construct("", partial(command, **options), **runtime)
