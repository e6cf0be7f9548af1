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


_is_command_line = False


@contextmanager
def on_command_line() -> Iterator[None]:
    global _is_command_line
    _is_command_line = True
    try:
        yield
    finally:
        _is_command_line = False


def option(name: str, value: str | bool | None = None) -> str:
    """A setting as the user writes it: `--no-repair` on the command line, and `repair=False` in Python."""
    if not _is_command_line:
        return name if value is None else f"{name}={value!r}"
    flag = name.rstrip("_").replace("_", "-")
    return f"--{'no-' * (value is False)}{flag}" + (f" {value}" if isinstance(value, str) else "")


def check_choice(option: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise GritnerError(f"{option} cannot be {value!r}; choose one of {', '.join(choices)}.")


def check_positive(**options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not 0 < value < float("inf"):
            raise GritnerError(f"{option(name)} must be more than 0, not {value}.")


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise GritnerError(
            f"This needs {error.name}, which is not installed. "
            f'In the gritner folder, run: pip install ".[{extra}]"'
        ) from error
