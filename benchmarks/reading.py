"""The cost of reading a table, beside that of tagging it, and memory as the table grows."""

import csv
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

from common import options, run_measured, save

import gritner
from gritner.model.source import NEWS_MODEL

TIMED_ROWS, TAGGED_ROWS, MANY_ROWS = 20_000, 500, 1_000_000


def write_csv(path: Path, texts: list[str], count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["number", "day", "author", "text"])
        writer.writerows(
            [at, "2026-03-04", "a clerk", text] for at, text in enumerate(islice(cycle(texts), count))
        )


def microseconds(work: Callable[[], object], rows: int) -> float:
    started = time.process_time()
    work()
    return (time.process_time() - started) / rows * 1e6


def main() -> None:
    data = options(__doc__).parse_args().data
    texts = [line for one in gritner.read(data / "conll03/dev.conll") for line in one.text.splitlines()]
    tagger = gritner.load(NEWS_MODEL, threads=1)
    tagger(texts[-1])
    tagging = microseconds(lambda: list(tagger.pipe(texts[:TAGGED_ROWS])), TAGGED_ROWS)
    rows: list[dict[str, object]] = []
    with tempfile.TemporaryDirectory() as name:
        few, many = Path(name, "few.csv"), Path(name, "many.csv")
        write_csv(few, texts, TIMED_ROWS)
        write_csv(many, texts, MANY_ROWS)
        for suffix in (".csv", ".parquet", ".xlsx"):
            paths = [few.with_suffix(suffix)] + [many.with_suffix(suffix)] * (suffix != ".xlsx")
            for path in paths if suffix != ".csv" else ():
                gritner.convert(path.with_suffix(".csv"), path)
            reading = microseconds(lambda path=paths[0]: sum(1 for _ in gritner.read(path)), TIMED_ROWS)
            peaks = [
                round(
                    run_measured("-m", "gritner", "convert", path, "-o", Path(name, f"out.table{suffix}"))[1]
                )
                for path in paths
            ]
            rows.append(
                {
                    "Table": suffix,
                    "Reading, µs a row": round(reading),
                    "Share of tagging's time, %": round(100 * reading / tagging, 2),
                    "MB for 20,000 rows": peaks[0],
                    "MB for a million": peaks[1] if peaks[1:] else "not run",
                }
            )
    method = (
        "Each row has a sentence of CoNLL-03 dev and three other cells. Times are processor time on one "
        "thread. Memory is the peak of `convert` as it reads the table and writes it back."
    )
    save("reading", "Reading tables", method, "python benchmarks/reading.py", rows)


if __name__ == "__main__":
    main()
