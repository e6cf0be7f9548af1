"""How a setting describes itself, so that each interface can offer it."""

from typing import NamedTuple


class Help(NamedTuple):
    """Goes with a field's type, as in `Annotated[int, Help("How many.")]`. Only such fields are offered."""

    text: str
    metavar: str | None = None
