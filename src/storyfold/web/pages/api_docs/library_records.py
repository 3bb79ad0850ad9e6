"""Meanings and examples for the answers that are the library's own dataclasses.

Those know nothing of Pydantic, so OpenAPI has only their fields' types. The meanings come from
"Attributes:" in their docstrings.
"""

import inspect
import re
from dataclasses import dataclass, field
from typing import Any

from storyfold.newsroom import Added, Edit, Feed
from storyfold.rank.inputs import Vote
from storyfold.rank.scores.explanation import Explanation
from storyfold.web.api.schemas.stories import EXAMPLE_TIME

_ATTRIBUTE = re.compile(r"^    (\w+): (.+(?:\n        .+)*)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class _Record:
    source: type
    example: dict[str, object]
    # For fields that the docstring lacks, or explains in terms of Python.
    meanings: dict[str, str] = field(default_factory=dict)


# By their names in OpenAPI.
_RECORDS = {
    "Receipt": _Record(
        Added,
        example={
            "ids": ["a1", "a2", "a3", "a4", "a5"],
            "story_ids": ["s1", "s1", "s2", "s3", "s4"],
            "new": 5,
            "updated": 0,
            "unchanged": 0,
            "deleted": 0,
            "notes": [],
        },
        meanings={"notes": "Warnings about the input, for a person to read."},
    ),
    "LoggedEdit": _Record(
        Edit,
        example={
            "id": 1,
            "time": EXAMPLE_TIME,
            "kind": "retitle",
            "description": 'Retitled s1 "Marlow bridge closed"',
            "stories": ["s1"],
            "articles": [],
            "storylines": [],
        },
        meanings={"id": "For `POST /undo`. A later edit has a higher one."},
    ),
    "Explanation": _Record(
        Explanation,
        example={
            "item": "post-1",
            "score": 6.718,
            "points": 20.0,
            "votes": {},
            "base_points": 20.0,
            "penalty": 1.0,
            "created": EXAMPLE_TIME,
            "listed": True,
            "tags": ["sport"],
            "formula": "(20 − 1) / (0 + 2)^1.5",
        },
    ),
    "Vote-Output": _Record(
        Vote,
        example={
            "item": "post-1",
            "voter": "u1",
            "action": "collect",
            "at": EXAMPLE_TIME,
            "key": None,
            "count": 1,
        },
        meanings={"at": "When it was cast."},
    ),
    "Feed": _Record(
        Feed,
        example={
            "id": 1,
            "url": "https://example.com/feed",
            "title": "Wire",
            "site": "https://example.com/",
            "section": "World",
            "timezone": "",
            "full_text": False,
            "status": "ok",
            "failures": 0,
            "error": "",
            "error_kind": "",
            "articles": 20,
            "polled": EXAMPLE_TIME,
            "succeeded": EXAMPLE_TIME,
            "next_poll": "2026-03-02T09:15:00Z",
        },
    ),
}


def with_library_records(openapi: dict[str, Any]) -> dict[str, Any]:
    """A copy of an OpenAPI description in which these records' fields are described too."""
    schemas = {
        name: _described(schema, _RECORDS[name]) if name in _RECORDS else schema
        for name, schema in openapi["components"]["schemas"].items()
    }
    return openapi | {"components": openapi["components"] | {"schemas": schemas}}


def _described(schema: dict[str, Any], record: _Record) -> dict[str, Any]:
    meanings = _attributes_of(record.source) | record.meanings
    properties = {}
    for name, own in schema["properties"].items():
        added: dict[str, object] = {"description": meanings.get(name, "")}
        if name in record.example:
            added["examples"] = [record.example[name]]
        properties[name] = added | own
    return schema | {"properties": properties}


def _attributes_of(source: type) -> dict[str, str]:
    _, _, attributes = (inspect.getdoc(source) or "").partition("Attributes:")
    return {
        name: re.sub(r"\bNone\b", "null", " ".join(meaning.split()))
        for name, meaning in _ATTRIBUTE.findall(attributes)
    }
