"""The JSON Schema for editors. `python -m brain.guardian.pack.schema` prints it."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from brain.claims.model import ROLES
from brain.guardian.pack.model import Pack


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema() -> dict[str, Any]:
    schema = Pack.model_json_schema(schema_generator=_Untitled)
    schema["properties"]["roles"]["propertyNames"] = {"enum": list(ROLES)}
    # An empty default means "not given". An editor would offer it, and then mark it as wrong.
    for definition in (schema, *schema["$defs"].values()):
        for field in definition["properties"].values():
            if "$ref" in field or field.get("default") in ("", [], {}, None):
                field.pop("default", None)
    return {"$schema": _Untitled.schema_dialect, **schema}


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))
