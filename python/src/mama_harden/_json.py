import dataclasses
import math
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import TypeAlias
from uuid import UUID

Json: TypeAlias = "str | int | float | bool | list[Json] | dict[str, Json] | None"


def json_of(value: object, *, strict: bool = True) -> Json:
    """What the gate is shown. What JSON has no form for raises TypeError, or without `strict` becomes its text."""
    if isinstance(value, Enum):
        return json_of(value.value, strict=strict)
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, Decimal) and value.is_finite():
        if value == value.to_integral_value():
            return int(value)
        return float(value) if Decimal(repr(float(value))) == value else str(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, UUID | PurePath):
        return str(value)
    fields = _fields_of(value)
    if fields is not None:
        return {str(json_of(key, strict=strict)): json_of(inner, strict=strict) for key, inner in fields.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [json_of(element, strict=strict) for element in value]
    if strict:
        raise TypeError(f"a {type(value).__name__} has no form in JSON")
    return str(value)


def _fields_of(value: object) -> Mapping[object, object] | None:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, type):
        return None
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    # A Pydantic model, or a named tuple.
    dump = getattr(value, "model_dump", None) or getattr(value, "_asdict", None)
    fields = dump() if callable(dump) else None
    return fields if isinstance(fields, Mapping) else None
