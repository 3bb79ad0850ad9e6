"""What a JSON schema says of a field, in words and as an example."""

import json
from dataclasses import dataclass
from typing import Any

Schema = dict[str, Any]

_FORMATS = {"date-time": "time", "binary": "text"}
_BOUNDS = {
    "minimum": "at least {}",
    "exclusiveMinimum": "above {}",
    "maximum": "at most {}",
    "exclusiveMaximum": "under {}",
    "minLength": "at least {} characters",
    "maxLength": "at most {} characters",
    "minItems": "at least {} in the list",
    "maxItems": "at most {} in the list",
}
_STAND_INS = {"string": "text", "integer": 1, "number": 1.0, "boolean": False}


@dataclass(frozen=True, slots=True)
class Field:
    """A parameter, a field of an object, or a whole body."""

    name: str
    kind: str
    is_required: bool
    default: str  # as JSON; empty if there is none worth showing
    limits: list[str]
    meaning: str
    fields: list["Field"]  # of the object that it is, or is a list of


def without_references(part: Any, schemas: dict[str, Schema]) -> Any:
    """A part of an OpenAPI description, with each `$ref` replaced by the schema that it names."""
    if isinstance(part, list):
        return [without_references(each, schemas) for each in part]
    if not isinstance(part, dict):
        return part
    own = {key: without_references(value, schemas) for key, value in part.items() if key != "$ref"}
    if "$ref" not in part:
        return own
    name = part["$ref"].rpartition("/")[2]
    # Within itself a schema is only an object, or one that holds itself would never end.
    named = without_references(schemas[name], schemas | {name: {"type": "object"}})
    named.pop("description", None)  # a class's docstring, which is for those who read the code
    return named | own


def field_of(name: str, schema: Schema, *, is_required: bool, is_answer: bool = False) -> Field:
    """Only an answer's fields are said to be "or null": in a request, that is to leave one out."""
    default = schema.get("default")
    kind = _kind(schema)
    if is_answer and {"type": "null"} in schema.get("anyOf", []):
        kind += " or null"
    has_default = not is_answer and default not in (None, "", [])
    return Field(
        name=name,
        kind=kind,
        is_required=is_required and not is_answer,
        default=json.dumps(default) if has_default else "",
        limits=_limits(schema),
        meaning=schema.get("description", ""),
        fields=_inner_fields(schema, is_answer=is_answer),
    )


def has_example(schema: Schema) -> bool:
    return bool(schema.get("examples"))


def example_of(schema: Schema, *, is_answer: bool = False) -> Any:
    """The schema's own example, or else one put together from those of its parts.

    A request has the fields that are required or have an example. An answer has them all.
    """
    if has_example(schema):
        return schema["examples"][0]
    if schema.get("default") is not None:
        return schema["default"]
    if "anyOf" in schema:
        return example_of(_alternatives(schema)[0], is_answer=is_answer)
    if choices := _choices(schema):
        return choices[0]
    if schema.get("type") == "array":
        return [example_of(schema.get("items", {}), is_answer=is_answer)]
    if schema.get("type") == "object":
        return {
            name: example_of(inner, is_answer=is_answer)
            for name, inner in schema.get("properties", {}).items()
            if is_answer or has_example(inner) or name in schema.get("required", [])
        }
    return _STAND_INS.get(schema.get("type", "string"))


def _alternatives(schema: Schema) -> list[Schema]:
    return [each for each in schema.get("anyOf", [schema]) if each.get("type") != "null"]


def _choices(schema: Schema) -> list[Any]:
    return [schema["const"]] if "const" in schema else list(schema.get("enum", []))


def _kind(schema: Schema) -> str:
    if "anyOf" in schema:
        # Lists come last, since "list of objects or object" reads two ways.
        alternatives = sorted(_alternatives(schema), key=lambda each: "items" in each)
        return " or ".join(map(_kind, alternatives))
    if choices := _choices(schema):
        return " | ".join(map(json.dumps, choices))
    if schema.get("type") == "array":
        return f"list of {_plural_kind(schema.get('items', {}))}"
    values = schema.get("additionalProperties")
    if values and isinstance(values, dict):
        return f"{_plural_kind(values)} by name"
    return str(_FORMATS.get(schema.get("format", "")) or schema.get("type", "value"))


def _plural_kind(schema: Schema) -> str:
    if "anyOf" in schema:
        return " or ".join(map(_plural_kind, schema["anyOf"]))
    kind = _kind(schema)
    return f"{kind}s" if kind.isalpha() else kind


def _limits(schema: Schema) -> list[str]:
    return [
        wording.format(f"{each[bound]:,.12g}")
        for each in [schema, *schema.get("anyOf", [])]
        for bound, wording in _BOUNDS.items()
        if bound in each
    ]


def _inner_fields(schema: Schema, *, is_answer: bool) -> list[Field]:
    for each in _alternatives(schema):
        inner = each.get("items", each)
        if "properties" in inner:
            required = inner.get("required", [])
            return [
                field_of(name, part, is_required=name in required, is_answer=is_answer)
                for name, part in inner["properties"].items()
            ]
    return []
