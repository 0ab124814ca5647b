"""The arguments of a model tool. DSH does not validate them, so we do."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from dshsuite.errors import Refusal


class Arguments(BaseModel):
    """Base class of a tool's arguments.

    The model sees the fields in camelCase. A `Field(description=...)` costs tokens in every request.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, alias_generator=to_camel)

    @classmethod
    def parse(cls, data: object) -> Self:
        """Return the validated arguments, or raise a `Refusal` that names each bad one."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            raise Refusal(f"Invalid arguments. {'; '.join(faults)}") from None

    @classmethod
    def parameters(cls) -> dict[str, Any]:
        """Return the JSON Schema, in the few keywords that DSH accepts."""
        schema = cls.model_json_schema()
        return _simplify(schema, schema.get("$defs", {}))


def _simplify(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Return a schema with its references inlined, and without the keywords that DSH rejects."""
    if "anyOf" in node:
        options = [option for option in node["anyOf"] if option != {"type": "null"}]
        node = node | (options[0] if len(options) == 1 else {"oneOf": options})
    # A model's docstring is for programmers; only a field's own description is for the model.
    description = None if "properties" in node else node.get("description")
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]]
    simple: dict[str, Any] = {key: node[key] for key in ("type", "enum", "const", "required") if key in node}
    if description:
        simple["description"] = description
    if "properties" in node:
        simple["properties"] = {
            name: _simplify(field, definitions) for name, field in node["properties"].items()
        }
    if "items" in node:
        simple["items"] = _simplify(node["items"], definitions)
    if "oneOf" in node:
        simple["oneOf"] = [_simplify(option, definitions) for option in node["oneOf"]]
    return simple
