"""A job's settings as a form in Prefect's UI.

Pydantic's own schema gives every optional field a 'str | None' switch, puts the store far down, and
asks for dates with a calendar that starts today.
"""

from collections.abc import Mapping
from typing import Any

from pydantic import WithJsonSchema

from backnumber.engine.settings import JobSettings

# A year, a month, a day or nothing.
DATE_PATTERN = r"^(\d{4}(-\d\d?(-\d\d?)?)?)?$"


def build_form_schema(model: type[JobSettings]) -> WithJsonSchema:
    schema = model.model_json_schema()
    fields, required = schema["properties"], schema.get("required", [])
    leading = (*model.list_location_fields(), *model.enabling_fields, "from_date", "to_date")
    names = sorted(fields, key=lambda name: (name not in required, name not in leading))
    properties = {
        name: _simplify_field(fields[name]) | {"position": index}
        for index, name in enumerate(names)
    }
    return WithJsonSchema(schema | {"properties": properties})


def parse_form[Settings: JobSettings](model: type[Settings], form: Mapping[str, Any]) -> Settings:
    """Validate `form`. An empty field counts as absent, and an error names a field by its label."""
    values = {name: text.strip() if isinstance(text, str) else text for name, text in form.items()}
    labels = {
        name: field["title"] for name, field in model.model_json_schema()["properties"].items()
    }
    return model.parse({name: v for name, v in values.items() if v not in (None, "")}, labels)


def _simplify_field(schema: dict[str, Any]) -> dict[str, Any]:
    field = dict(schema)
    field |= next((option for option in field.pop("anyOf", ()) if option["type"] != "null"), {})
    if field.pop("format", None) == "date":
        field |= {
            "pattern": DATE_PATTERN,
            "description": f"{field['description']} Such as 1921-03.",
        }
    # The UI would send a default as if it were typed, and so override the store's saved value.
    default = field.pop("default", None)
    if default not in (None, []) and default is not False and "Default" not in field["description"]:
        field["description"] += f" Default: {default!r}."
    # A field that was typed in and cleared holds an empty string.
    if "default" in schema:
        field.pop("minLength", None)
    return field
