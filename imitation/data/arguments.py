"""Checks the arguments that a user configured against a constructor's annotations."""

import inspect
from collections.abc import Callable, Container, Mapping
from functools import cache, partial
from typing import Annotated, Any, TypeVar

from pydantic import ConfigDict, Field, PydanticUserError, TypeAdapter, ValidationError

from imitation.errors import ImitationError, suggestion

Count = Annotated[int, Field(ge=0)]
Size = Annotated[int, Field(ge=1)]
Width = Annotated[int, Field(ge=1, le=2**14)]  # Of what is held at once: units, envs, networks.
Rows = Annotated[int, Field(ge=1, le=2**20)]  # Of a batch.
Finite = Annotated[float, Field(allow_inf_nan=False)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, le=1)]
ProperShare = Annotated[float, Field(ge=0, lt=1)]
Port = Annotated[int, Field(ge=0, le=65535)]

T = TypeVar("T")


def construct(group: str, factory: Callable[..., T], /, **runtime: Any) -> T:
    """Call a factory with what is only known at run time.

    The keywords of a partial are checked first, and errors name them as `group.keyword`.
    """
    if not isinstance(factory, partial):
        return factory(**runtime)
    configured = checked(group, factory.func, factory.keywords, runtime)
    try:
        inspect.signature(factory.func).bind(*factory.args, **(configured | runtime))
    except TypeError as error:
        raise ImitationError(f"Cannot make the {group}: {error}. Check its keys.") from None
    return factory.func(*factory.args, **(configured | runtime))


def checked(
    group: str, target: Callable[..., Any], values: Mapping[str, Any], no_keys: Container[str] = ()
) -> dict[str, Any]:
    """The values in the types that `target` declares, so 1e5 may stand for an int."""
    function = target.__init__ if inspect.isclass(target) else target
    parameters = dict(inspect.signature(function, eval_str=True).parameters)
    parameters.pop("self", None)
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    prefix = f"{group}." if group else ""
    converted = dict(values)
    for name, value in values.items():
        if name in parameters:
            converted[name] = _converted(prefix + name, value, parameters[name].annotation)
        elif not takes_any:
            key, known = prefix + name, [prefix + p for p in parameters if p not in no_keys]
            other = f" {suggestion(key, known)}" if known else ""
            raise ImitationError(
                f"{target.__name__} has no key {key}.{other} If a file sets it, give ~{key}."
            )
    return converted


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation, config=ConfigDict(arbitrary_types_allowed=True))


def _converted(key: str, value: Any, annotation: Any) -> Any:
    if annotation is inspect.Parameter.empty:
        return value
    try:
        adapter = _adapter(annotation)
    except PydanticUserError:  # A type that pydantic cannot check, such as a dataclass.
        return value
    try:
        return adapter.validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]["msg"].replace("Input should", "it should")
        problem = problem.removeprefix("Value error, ")
        raise ImitationError(f"{key}={value} is not valid: {problem}.") from None
