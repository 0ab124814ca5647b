"""The base class of every settings model, and the merging of layers."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, model_validator

from dshsuite.config.size import MAX_CHARACTERS
from dshsuite.i18n import _


class Section(BaseModel):
    """A mapping in a settings file. A field's docstring is its help text."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        use_attribute_docstrings=True,
        allow_inf_nan=False,
        str_max_length=MAX_CHARACTERS,  # Any limit also refuses half an emoji, which cannot be sent.
    )

    whole: ClassVar[bool] = False
    """Whether a layer replaces this section as one value, instead of key by key."""
    shared: ClassVar[bool] = False
    """Whether it holds for all sessions, so that no project or session may set it."""

    @model_validator(mode="before")
    @classmethod
    def _normalise(cls, data: Any) -> Any:
        """Ignore letter case in keys and choices, and drop keys that have no value."""
        if not isinstance(data, dict):
            return data
        tidy = {str(key).lower(): value for key, value in data.items()}
        if len(tidy) < len(data):
            raise ValueError(_("a key appears twice, in different letter case"))
        for name, field in cls.model_fields.items():
            typed = tidy.get(name)
            if isinstance(typed, str):
                allowed = {str(choice).lower(): choice for choice in choices(field.annotation)}
                tidy[name] = allowed.get(typed.lower(), typed)
            elif name in tidy and tidy[name] is None and type(None) not in get_args(field.annotation):
                del tidy[name]
        return tidy


SectionT = TypeVar("SectionT", bound=Section)


def choices(annotation: Any) -> tuple[Any, ...]:
    """The literal values that a field of this type allows."""
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    members = get_args(annotation)[:1] if get_origin(annotation) is Annotated else get_args(annotation)
    return tuple(choice for member in members for choice in choices(member))


def overlay(base: SectionT, top: SectionT) -> SectionT:
    """Return `base` with the values that `top` sets."""
    changes = {}
    for name in top.model_fields_set:
        below, value = getattr(base, name), getattr(top, name)
        mergeable = isinstance(value, Section) and isinstance(below, Section) and not value.whole
        changes[name] = overlay(below, value) if mergeable else value
    return base.model_copy(update=changes)


def sets_value(layer: Section, path: list[str]) -> bool:
    """Whether `layer` decides the value at `path`."""
    name, *rest = path
    if name not in layer.model_fields_set:
        return False
    value = getattr(layer, name)
    return sets_value(value, rest) if rest and isinstance(value, Section) and not value.whole else True


def shared_sections(layer: Section) -> Iterator[list[str]]:
    """Yield the path of each section that `layer` sets and that holds for all sessions."""
    for name in layer.model_fields_set:
        value = getattr(layer, name)
        if isinstance(value, Section):
            yield from [[name]] if value.shared else ([name, *rest] for rest in shared_sections(value))
