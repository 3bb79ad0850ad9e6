"""What is public is promised for good. `python tests/release/test_surface.py` pins what has been added."""

import dataclasses
import inspect
import json
from pathlib import Path

import typer

import storyfold
from storyfold.cli import app
from storyfold.newsroom import InternalNewsroom
from storyfold.web.app import create_app
from storyfold.web.site import Site, SiteOptions

PINNED = Path(__file__).with_name("surface.json")


def arguments(name, function):
    yield name
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        default = (
            ""
            if each.default is each.empty or "factory" in repr(each.default)
            else f"={each.default!r}"
        )
        if each.name != "self":
            yield f"{name}({'*' if each.kind is each.KEYWORD_ONLY else place}: {each.name}{default})"


def library():
    made_by_us = {"Added", "Copies", "Explanation", "Grouping", "Member", "Story"}
    for name in storyfold.__all__:
        value = getattr(storyfold, name)
        if inspect.isclass(value) and issubclass(value, Exception):
            yield f"{name}({', '.join(base.__name__ for base in value.__bases__)})"
            continue
        yield from [name] if name in made_by_us else arguments(name, value)
        fields = (
            [field.name for field in dataclasses.fields(value)]
            if dataclasses.is_dataclass(value)
            else []
        )
        for member in (
            {*fields, *set(dir(value)) - set(dir(tuple)) - set(dir(type))}
            if inspect.isclass(value)
            else ()
        ):
            inner = getattr(value, member, None)
            if not member.startswith("_"):
                yield from (
                    arguments(f"{name}.{member}", inner)
                    if inspect.isroutine(inner) and callable(inner)
                    else [f"{name}.{member}"]
                )


def commands(name, command):
    for each in command.params:
        yield f"{name} {'/'.join(each.opts)}" + (
            "" if each.default in (None, False) else f" = {each.default}"
        )
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from commands(f"{name} {inner_name}", inner)


def routes():
    api = create_app(Site(InternalNewsroom("sqlite://"), SiteOptions())).openapi()
    for path, methods in api["paths"].items():
        for method, route in methods.items():
            yield (name := f"{method.upper()} {path}")
            yield from (
                f"{name} ?{each['name']}"
                for each in route.get("parameters", ())
                if each["in"] == "query"
            )
    for name, schema in api["components"]["schemas"].items():
        yield from (
            f"JSON {name}.{key}" for key in schema.get("properties", ()) if "Validation" not in name
        )


def surface():
    return sorted({*library(), *commands("storyfold", typer.main.get_command(app)), *routes()})


def test_nothing_public_has_changed_unawares():
    pinned, present = set(json.loads(PINNED.read_text())), set(surface())
    assert pinned - present == set(), "these are promised, and must keep working"
    assert present - pinned == set(), "pin these, once they are documented"


if __name__ == "__main__":
    PINNED.write_text(
        json.dumps(sorted({*json.loads(PINNED.read_text()), *surface()}), indent=0) + "\n"
    )
