"""Opening a knowledge base's folder. This reads the manifest and nothing else."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from gritner.errors import GritnerError
from gritner.manifests import Manifest
from gritner.storage import MANIFEST, StrPath

LEXICON, BM25, DENSE = "lexicon", "bm25", "dense"  # Its subfolders.


@dataclass(frozen=True)
class DenseIndex:
    index: str  # As FAISS describes it.
    noise: str
    dev_recall: list[float] | None
    fingerprint: str  # Of the encoder.


@dataclass(frozen=True)
class KnowledgeBaseManifest(Manifest):
    KIND, FORMAT = "knowledge base", 1

    language: str
    names: int
    sentences: int
    passage_bytes: int
    fingerprint: str  # A hash of the stored sentences, with their titles and links.
    dense: DenseIndex | None = None
    files: list[str] | None = None  # Any other file in the folder is the user's.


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
        self.manifest = KnowledgeBaseManifest.load(path)

    @property
    def language(self) -> str:
        return self.manifest.language

    @property
    def lexicon_folder(self) -> Path:
        return self.path / LEXICON

    @property
    def lexicon_key(self) -> str:
        """Tells this knowledge base's lexicon from another's. Its letter shares change with any word."""
        return hashlib.sha256(
            (self.lexicon_folder / MANIFEST).read_bytes() + self.manifest.fingerprint.encode()
        ).hexdigest()

    def checked_language(self, language: str | None) -> str:
        if language not in (None, self.language):
            raise GritnerError(
                f"{self.path} was built for the language {self.language!r}, not for {language!r}."
            )
        return self.language
