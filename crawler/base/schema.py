"""Names the keys under which a dataclass is stored, so that renaming a field does not change a file."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")


class Schema(Generic[T]):
    """Made as `Schema(Class, field="key", ...)`, with every field. A key that is absent gives the default."""

    def __init__(self, kind: type[T], /, **keys: str) -> None:
        self._kind = cast(Any, kind)
        self._keys = keys
        if odd := keys.keys() ^ {each.name for each in fields(self._kind)}:
            raise TypeError(f"the schema of {kind.__name__} does not match it in {', '.join(sorted(odd))}")

    def stored(self, value: T) -> dict[str, Any]:
        return {key: getattr(value, name) for name, key in self._keys.items()}

    def loaded(self, stored: Mapping[str, Any]) -> T:
        value: T = self._kind(**{name: stored[key] for name, key in self._keys.items() if key in stored})
        return value
