"""Tagging one column of an Arrow table, such as a Parquet file or a batch of Ray Data."""

import pyarrow as pa

from gritner.errors import GritnerError
from gritner.formats.jsonl import to_record
from gritner.tagger import Tagger

_PLACE = [("start", pa.int64()), ("end", pa.int64()), ("text", pa.string())]
_MEANING = [("label", pa.string()), ("confidence", pa.float64()), ("normalized", pa.string())]
ADDED = {"entities": pa.list_(pa.struct(_PLACE + _MEANING)), "repairs": pa.list_(pa.struct(_PLACE))}


def tagged_table(tagger: Tagger, table: pa.Table, column: str = "text") -> pa.Table:
    """The table with `entities` and `repairs` added. A missing text has none of either."""
    if column not in table.column_names:
        raise GritnerError(
            f"There is no column {column!r}, only {table.column_names[:10]}. Rename the text's."
        )
    texts = ["" if text is None else text for text in table[column].to_pylist()]
    records = [to_record(document) for document in tagger.pipe(texts)]
    table = table.drop_columns([name for name in ADDED if name in table.column_names])
    for name, kind in ADDED.items():
        table = table.append_column(name, pa.array([record.get(name, []) for record in records], kind))
    return table
