"""A route's example request as a curl command, and its example answer, from its OpenAPI operation."""

import json
import shlex
from typing import Any
from urllib.parse import quote, urlencode

from storyfold.web.pages.api_docs.fields import example_of, has_example

_WIDTH = 56  # characters of JSON that are kept on one line
# In double quotes, so that the shell puts the token in.
_TOKEN_HEADER = '-H "Authorization: Bearer $STORYFOLD_TOKEN"'


def curl_command(method: str, path: str, operation: dict[str, Any], site_url: str) -> str:
    """For a POSIX shell. `site_url` is what comes before the path."""
    start = ["curl"]
    if method != "GET":
        start += ["-X", method]
    if "308" in operation["responses"]:
        start.append("-L")
    url = site_url + _example_path(path, operation.get("parameters", []))
    lines = [shlex.join([*start, url])]
    if "security" in operation:
        lines.append(_TOKEN_HEADER)
    if "requestBody" in operation:
        media_type, content = next(iter(operation["requestBody"]["content"].items()))
        lines.append(shlex.join(["-H", f"Content-Type: {media_type}"]))
        lines.append(shlex.join(["-d", example_text(media_type, content)]))
    return " \\\n  ".join(lines)


def example_text(media_type: str, content: dict[str, Any], *, is_answer: bool = False) -> str:
    """A body as it is sent. Empty if nothing says what it looks like."""
    is_json = media_type.endswith("json")
    schema = content.get("schema", {})
    if "example" in content:
        example = content["example"]
    elif has_example(schema) or (is_json and schema):
        example = example_of(schema, is_answer=is_answer)
    else:
        return ""
    return _as_json(example) if is_json else str(example)


def _example_path(path: str, parameters: list[dict[str, Any]]) -> str:
    query: list[tuple[str, str]] = []
    for parameter in parameters:
        name, schema = parameter["name"], parameter["schema"]
        example = example_of(schema)
        values = example if isinstance(example, list) else [example]
        texts = [each if isinstance(each, str) else json.dumps(each) for each in values]
        if parameter["in"] == "path":
            path = path.replace(f"{{{name}}}", quote(texts[0], safe=""))
        elif parameter["required"] or has_example(schema):
            query += [(name, text) for text in texts]
    return f"{path}?{urlencode(query)}" if query else path


def _as_json(value: object, indent: str = "") -> str:
    """Indented, but with short lists and objects on one line."""
    on_one_line = json.dumps(value, ensure_ascii=False)
    if len(indent + on_one_line) <= _WIDTH or not isinstance(value, dict | list):
        return on_one_line
    inner = indent + "  "
    if isinstance(value, dict):
        parts = [f"{json.dumps(key)}: {_as_json(each, inner)}" for key, each in value.items()]
    else:
        parts = [_as_json(each, inner) for each in value]
    lines = ",\n".join(inner + part for part in parts)
    opening, closing = on_one_line[0], on_one_line[-1]
    return f"{opening}\n{lines}\n{indent}{closing}"
