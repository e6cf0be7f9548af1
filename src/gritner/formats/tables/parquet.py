"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from gritner.errors import GritnerError, require
from gritner.formats.limits import MAX_ROW_GROUP_BYTES
from gritner.formats.source import Source
from gritner.formats.tables.table import SAMPLE_ROWS, IsHeader, Row, Table, distinct

BATCH_ROWS = 1000


def is_parquet(source: Source) -> bool:
    return source.head.startswith(b"PAR1\x15") or (
        source.head.startswith(b"PAR1") and source.suffix == ".parquet"
    )


@contextmanager
def opened(source: Source) -> Iterator[Any]:
    try:
        arrow, parquet = require("pyarrow", "parquet"), require("pyarrow.parquet", "parquet")
    except GritnerError as error:  # The other files of a folder can still be read.
        raise source.error(str(error)) from error
    try:
        with parquet.ParquetFile(source.path(), buffer_size=1 << 20, pre_buffer=False) as file:
            sizes = (file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups))
            if max(sizes, default=0) > MAX_ROW_GROUP_BYTES:
                raise source.error(f"a row group is larger than the limit of {MAX_ROW_GROUP_BYTES:,} bytes")
            yield file
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise source.error(
            f"this Parquet file cannot be read ({str(error)[:200]}); export it again"
        ) from error


def batches(source: Source) -> Iterator[Any]:
    with opened(source) as file:
        yield from file.iter_batches(BATCH_ROWS, use_threads=False)


def _cells(source: Source) -> Iterator[list[Any]]:
    with opened(source) as file:
        for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
            yield from map(list, zip(*(column.to_pylist() for column in batch.columns), strict=True))


def tables(source: Source, is_header: IsHeader | None) -> Iterator[Table]:
    with opened(source) as file:
        headings = distinct(file.schema_arrow.names)
    rows = (Row(*one) for one in enumerate(_cells(source), 1))
    sample = list(islice(rows, SAMPLE_ROWS))
    yield Table(headings, None, [], chain(sample, rows), sample)
