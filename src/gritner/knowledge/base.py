"""Opening a knowledge base's folder. This reads the manifest and nothing else."""

import hashlib
from pathlib import Path
from typing import Any

from gritner.errors import GritnerError
from gritner.storage import MANIFEST, StrPath, read_manifest

KIND = "knowledge base"
FORMAT = 1
LEXICON, BM25, DENSE = "lexicon", "bm25", "dense"  # Its subfolders.


def is_url(location: StrPath) -> bool:
    return isinstance(location, str) and location.lower().startswith(("http://", "https://"))


class KnowledgeBase:
    def __init__(self, path: StrPath) -> None:
        if is_url(path):
            raise GritnerError(
                "A knowledge base on an OpenSearch server offers BM25 search only. "
                "For anything else, build a folder with: gritner index SOURCE -o FOLDER"
            )
        self.path = Path(path)
        self.manifest: dict[str, Any] = read_manifest(path, KIND, FORMAT)

    @property
    def language(self) -> str:
        return str(self.manifest["language"])

    @property
    def lexicon_folder(self) -> Path:
        return self.path / LEXICON

    @property
    def lexicon_key(self) -> str:
        """Tells this knowledge base's lexicon from another's. Its letter shares change with any word."""
        return hashlib.sha256(
            (self.lexicon_folder / MANIFEST).read_bytes() + self.fingerprint.encode()
        ).hexdigest()

    def checked_language(self, language: str | None) -> str:
        if language not in (None, self.language):
            raise GritnerError(
                f"{self.path} was built for the language {self.language!r}, not for {language!r}."
            )
        return self.language

    @property
    def sentence_count(self) -> int:
        return int(self.manifest["sentences"])

    @property
    def fingerprint(self) -> str:
        """A hash of the stored sentences, with their titles and links."""
        return str(self.manifest["fingerprint"])
