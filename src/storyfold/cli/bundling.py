"""Dataclasses of options, which a command takes as one argument each."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

Command = Callable[..., None]


def bundled(**bundles: type) -> Callable[[Command], Command]:
    """Give a command the fields of dataclasses as options, and pass it each as one argument.

    Each keyword names one of the command's parameters, and gives that parameter's dataclass. In
    --help their fields come after the command's own options, in the keywords' order.
    """
    fields = {name: inspect.signature(bundle).parameters for name, bundle in bundles.items()}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_bundles(**arguments: Any) -> None:
            for name, bundle in bundles.items():
                values = {field: arguments.pop(field) for field in fields[name]}
                arguments[name] = bundle(**values)
            command(**arguments)

        own = inspect.signature(command).parameters.values()
        parameters = [parameter for parameter in own if parameter.name not in bundles]
        for bundle_fields in fields.values():
            parameters += bundle_fields.values()
        _declare_parameters(with_bundles, parameters)
        return with_bundles

    return decorate


def _declare_parameters(command: Command, parameters: list[inspect.Parameter]) -> None:
    """Make Typer see these parameters. As keywords, those with defaults may come in any order."""
    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    command.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
