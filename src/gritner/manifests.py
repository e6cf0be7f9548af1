"""The typed record that says what a stored folder holds."""

from dataclasses import asdict, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ClassVar, Self, get_args, get_origin, get_type_hints

from gritner.errors import InputError
from gritner.storage import MANIFEST, StrPath, read_manifest, replacing, write_manifest


class Manifest:
    """Subclasses are dataclasses. A field that a later release adds needs a default."""

    KIND: ClassVar[str]
    FORMAT: ClassVar[int]

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        try:
            return _typed(cls, read_manifest(folder, cls.KIND, cls.FORMAT), cls.KIND)
        except ValueError as error:
            problem = f"its {MANIFEST} is damaged at {error}; copy or build the {cls.KIND} again"
            raise InputError(folder, problem) from error

    def save(self, folder: Path) -> None:
        fields = {name: value for name, value in asdict(self).items() if value is not None}  # type: ignore[call-overload]
        with replacing(folder / MANIFEST) as draft:
            write_manifest(draft.parent, self.KIND, self.FORMAT, fields)


def _typed(kind: Any, value: Any, name: str) -> Any:
    """The JSON value as this type, or a ValueError that names the field."""
    if isinstance(kind, UnionType):
        [kind] = set(get_args(kind)) - {NoneType}
        return None if value is None else _typed(kind, value, name)
    if is_dataclass(kind) and isinstance(value, dict):
        hints = get_type_hints(kind).items()
        try:
            return kind(**{key: _typed(hint, value[key], key) for key, hint in hints if key in value})  # type: ignore[operator]
        except TypeError as error:  # A field is missing.
            raise ValueError(repr(name)) from error
    if not isinstance(value, int | float if kind is float else get_origin(kind) or kind):
        raise ValueError(repr(name))
    return value
