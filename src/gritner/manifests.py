"""The typed record that says what a stored folder holds."""

import json
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, ClassVar, Self, get_args, get_origin

from gritner.errors import InputError
from gritner.storage import MANIFEST, StrPath, replacing


class Manifest:
    """Subclasses are dataclasses. A field that a later release adds needs a default."""

    KIND: ClassVar[str]
    FORMAT: ClassVar[int]

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        try:
            saved = json.loads((Path(folder) / MANIFEST).read_bytes())
            if saved["kind"] != cls.KIND:
                raise InputError(folder, f"this is a {saved['kind']}, not a {cls.KIND}")
            if saved["format"] > cls.FORMAT:
                raise InputError(
                    folder, f"this {cls.KIND} has format {saved['format']}; upgrade gritner to open it"
                )
            return _typed(cls, saved, cls.KIND)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise InputError(folder, f"this is not a {cls.KIND}: there is no {MANIFEST} in it") from error
        except (ValueError, KeyError, TypeError) as error:
            place = f" at {error}" if isinstance(error, KeyError) else ""
            raise InputError(
                folder, f"its {MANIFEST} is damaged{place}; copy or build the {cls.KIND} again"
            ) from error

    def save(self, folder: Path) -> None:
        given = {name: value for name, value in vars(self).items() if value is not None}
        content = json.dumps({"kind": self.KIND, "format": self.FORMAT, **given}, indent=1, default=vars)
        with replacing(folder / MANIFEST) as draft:
            draft.write_text(content, "utf-8")


def _typed(kind: Any, value: Any, name: str) -> Any:
    """The JSON value as this type, or a KeyError that names the field."""
    if isinstance(kind, UnionType):
        return None if value is None else _typed(get_args(kind)[0], value, name)
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        present = (one for one in fields(kind) if one.name in value or one.default is MISSING)
        return kind(**{one.name: _typed(one.type, value[one.name], one.name) for one in present})
    if not isinstance(value, int | float if kind is float else get_origin(kind) or kind):
        raise KeyError(name)
    return value
