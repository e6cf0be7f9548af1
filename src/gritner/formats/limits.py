"""How large an input may be. docs/formats.md states these."""

MAX_DOCUMENT_CHARACTERS = 50_000_000  # Also one line of a JSONL file.
MAX_WHOLE_FILE_BYTES = 100_000_000  # For formats that are parsed in one piece: XML, hOCR, JSON, DocBin.
MAX_IMAGE_PIXELS = 170_000_000  # An A0 sheet at 300 dpi has 140 million.
MAX_EXPANSION = 200  # Text compresses about tenfold at best.
FREELY_EXPANDED_BYTES = 50_000_000  # Below this size, any ratio is allowed.
MAX_ZIP_BYTES = 1_000_000_000  # Unpacked.
MAX_ZIP_MEMBERS = 10_000
MAX_SHEET_CELLS = 30_000_000  # Rows times columns, since a sheet is held whole, with its empty cells.
MAX_ROW_GROUP_BYTES = 4_000_000_000  # Of a Parquet file, unpacked.
MAX_PASSED_COLUMNS = 1000  # The documents' own fields, in a CSV of mentions.
MAX_MARKDOWN_DEPTH = 40  # An item of a list takes two levels.
MAX_MAIL_DEPTH = 10  # Messages enclosed in one another.
MAX_MAIL_PARTS = 1000  # Of one message, with all that it encloses.
MAX_MAIL_PART_DEPTH = 30
MAX_MAIL_HEADER_CHARACTERS = 100_000
MAX_MAIL_PARAMETER_CHARACTERS = 5000  # A Content- header, whose parameters take quadratic time to parse.


def expanded_bytes(packed: int) -> int:
    """How far a file of this size may expand."""
    return max(FREELY_EXPANDED_BYTES, MAX_EXPANSION * packed)
