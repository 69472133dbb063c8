"""The kinds of value that a study's keys take, each with its checks."""

from collections import Counter
from collections.abc import Hashable
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, GetPydanticSchema, ValidatorFunctionWrapHandler
from pydantic_core import core_schema

T = TypeVar("T", bound=Hashable)


def _stripped(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty. Write some text, or remove the key")
    return text.strip()


def distinct(items: tuple[T, ...]) -> tuple[T, ...]:
    if twice := [str(item) for item, count in Counter(items).items() if count > 1]:
        raise ValueError(f"lists {', '.join(twice)} more than once. Keep one")
    return items


def _lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def holding(placeholder: str) -> AfterValidator:
    def check(text: str) -> str:
        if text.count(placeholder) != 1:
            raise ValueError(f"must hold {placeholder} exactly once")
        return text

    return AfterValidator(check)


Text = Annotated[str, AfterValidator(_stripped)]
Distinct = Annotated[tuple[T, ...], AfterValidator(distinct)]
AnyCase = BeforeValidator(_lowered)


def _text_or_list(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    """Errors are reported for the list alone, and not once for each side of the union."""
    return validate([value])[0] if isinstance(value, str) else validate(value)


def varying(text: Any) -> GetPydanticSchema:
    listed = Annotated[Distinct[text], Field(min_length=1)]
    return GetPydanticSchema(
        lambda _, handler: core_schema.no_info_wrap_validator_function(
            _text_or_list, handler.generate_schema(listed), serialization=core_schema.simple_ser_schema("any")
        )
    )


Varying = str | tuple[str, ...]
"""A text, or several wordings of it that take turns by pair and seed."""


def wordings_of(text: Varying) -> tuple[str, ...]:
    return (text,) if isinstance(text, str) else text
