"""The arguments of a model tool. DSH does not validate them, so we do."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from dshsuite.errors import Refusal


class Arguments(BaseModel):
    """Fields are camelCase to the model. A `Field(description=...)` costs tokens in every request."""

    model_config = ConfigDict(extra="forbid", frozen=True, alias_generator=to_camel)

    @classmethod
    def parse(cls, data: object) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            raise Refusal(f"Invalid arguments. {'; '.join(faults)}") from None

    @classmethod
    def parameters(cls) -> dict[str, Any]:
        """The JSON Schema, in the few keywords that DSH accepts."""
        schema = cls.model_json_schema()
        return _plain(schema, schema.get("$defs", {}))


def _plain(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "anyOf" in node:
        options = [option for option in node["anyOf"] if option != {"type": "null"}]
        node = node | (options[0] if len(options) == 1 else {"oneOf": options})
    # A model's docstring is for programmers; only a field's own description is for the model.
    description = None if "properties" in node else node.get("description")
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]]
    plain: dict[str, Any] = {key: node[key] for key in ("type", "enum", "const", "required") if key in node}
    if description:
        plain["description"] = description
    if "properties" in node:
        plain["properties"] = {name: _plain(field, definitions) for name, field in node["properties"].items()}
    if "items" in node:
        plain["items"] = _plain(node["items"], definitions)
    if "oneOf" in node:
        plain["oneOf"] = [_plain(option, definitions) for option in node["oneOf"]]
    return plain
