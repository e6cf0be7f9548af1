"""The errors that users see."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from os import PathLike
from types import ModuleType


class GritnerError(Exception):
    """Something that the user can put right. The message names the cause and the remedy."""


class InputError(GritnerError):
    """A file that cannot be read, with the place where reading failed."""

    def __init__(self, path: str | PathLike[str], problem: str, line: int | None = None) -> None:
        super().__init__(path, problem, line)
        self.path, self.problem, self.line = path, problem, line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{place}: {self.problem}"


is_command_line = False


@contextmanager
def on_command_line() -> Iterator[None]:
    global is_command_line
    is_command_line = True
    try:
        yield
    finally:
        is_command_line = False


def option(name: str, value: str | int | None = None) -> str:
    """A setting as the user writes it: `--no-repair` on the command line, and `repair=False` in Python."""
    if not is_command_line:
        return name if value is None else f"{name}={value!r}"
    flag = name.rstrip("_").replace("_", "-")
    return f"{'--' if flag[1:] else '-'}{'no-' * (value is False)}{flag}" + (
        "" if isinstance(value, bool | None) else f" {value}"
    )


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise GritnerError(
            f"{option(name)} cannot be {value!r}; choose one of {', '.join(map(str, choices))}."
        )


def check_positive(**options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not 0 < value < float("inf"):
            raise GritnerError(f"{option(name)} must be more than 0, not {value}.")


def check_share(**options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not 0 <= value <= 1:
            raise GritnerError(f"{option(name)} must be between 0 and 1, not {value}.")


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise GritnerError(
            f"This needs {error.name}, which is not installed. "
            f'In the gritner folder, run: pip install ".[{extra}]"'
        ) from error
