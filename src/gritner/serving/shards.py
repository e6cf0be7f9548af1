"""Which shards a job has, and which of them an earlier run has finished."""

from collections.abc import Callable
from pathlib import Path

from gritner.errors import GritnerError, InputError
from gritner.formats.options import Inputs
from gritner.formats.reading import paths_in
from gritner.formats.streams import suffix_of
from gritner.storage import StrPath

SHARD_SUFFIXES = (".parquet", ".jsonl", ".ndjson")
JOB, DONE = "_JOB", "_SUCCESS"  # Readers of Parquet folders pass over names that start so.


def skipped_in(target: Path) -> Path:
    """The file that names a shard's unreadable records, a line each, so that a rerun reports them too."""
    return target.with_name(f"_{target.name}.skipped")


class Shards:
    """The files among the inputs, each of which becomes a file of the same name in the folder `output`."""

    def __init__(self, inputs: Inputs, output: StrPath) -> None:
        self._folder = Path(output).resolve()
        self._sources = _by_name(inputs, self._folder)

    def fingerprint(self) -> list[tuple[str, int, int]]:
        """Changes whenever a shard does."""
        return [
            (str(one.resolve()), one.stat().st_size, one.stat().st_mtime_ns) for one in self._sources.values()
        ]

    def finish(self, job: str, tag: Callable[[list[tuple[Path, Path]]], list[str]]) -> None:
        """`tag` gets the source and target of each shard that is not done, and returns the problems."""
        _claim(self._folder, job)
        pairs = [(source, self._folder / name) for name, source in self._sources.items()]
        waiting = [(source, target) for source, target in pairs if not target.exists()]
        if waiting and (problems := tag(waiting)):
            raise GritnerError(
                f"{len(problems)} of {len(pairs)} shards failed, the first with: {problems[0]}"
            )
        notes = [note for _, target in pairs if (note := skipped_in(target)).exists()]
        if skipped := [line for note in notes for line in note.read_text("utf-8").splitlines()]:
            raise GritnerError(
                f"All else is written, but {len(skipped):,} of the records could not be read. They are named "
                f"in files such as {notes[0]}. The first is: {skipped[0]}"
            )
        (self._folder / DONE).touch()


def _by_name(inputs: Inputs, output: Path) -> dict[Path, Path]:
    """Each shard, by its name in the output."""
    shards: dict[Path, Path] = {}
    for given in map(Path, paths_in(inputs)):
        if output.is_relative_to(given.resolve()) or given.resolve().is_relative_to(output):
            raise InputError(
                output, f"this and the input {given} lie one inside the other; choose another output"
            )
        found = [one for one in (sorted(given.rglob("*")) if given.is_dir() else [given]) if one.is_file()]
        names = {one.relative_to(given if given.is_dir() else given.parent): one for one in found}
        names = {
            name: one
            for name, one in names.items()
            if suffix_of(one) in SHARD_SUFFIXES
            and not any(part.startswith((".", "_")) for part in name.parts)
        }
        if not names:
            raise InputError(
                given, f"expected a file that ends in {', '.join(SHARD_SUFFIXES)}, or a folder of them"
            )
        if twins := names.keys() & shards.keys():
            raise InputError(given, f"another input is also named {min(twins)}; give their common folder")
        shards |= names
    return shards


def _claim(folder: Path, job: str) -> None:
    """Only the same job may go on in a folder, or old results would pass for new ones."""
    if folder.exists() and any(folder.iterdir()):
        if not (folder / JOB).is_file() or (folder / JOB).read_text() != job:
            raise InputError(
                folder, "it holds other files, or those of other inputs or options; choose another output"
            )
        return
    folder.mkdir(parents=True, exist_ok=True)
    (folder / JOB).write_text(job)
