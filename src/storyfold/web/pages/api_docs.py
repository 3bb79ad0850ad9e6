"""The API's documentation, drawn from its OpenAPI description without any script."""

from typing import Any

from fastapi import APIRouter, Response

from storyfold.web.pages.context import ViewContext

router = APIRouter()


@router.get("/docs")
def docs(context: ViewContext) -> Response:
    return context.render("api.html", api=context.request.app.openapi(), kind=_in_words)


def _in_words(schema: dict[str, Any]) -> str:
    """A JSON schema in a few words."""
    if "$ref" in schema:
        return str(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return " or ".join(
            _in_words(each) for each in schema["anyOf"] if each.get("type") != "null"
        )
    if "enum" in schema or "const" in schema:
        return " | ".join(schema.get("enum") or [schema["const"]])
    if schema.get("type") == "array":
        return f"list of {_in_words(schema.get('items', {}))}"
    return str(schema.get("format") or schema.get("type", "anything"))
