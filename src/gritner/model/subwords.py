"""Turning words into a model's subtokens."""

from collections.abc import Iterable

from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, Tokenizer, processors

from gritner.errors import InputError, require
from gritner.model.source import ModelSource, read_settings

MAX_WORD_SUBTOKENS = 20  # Only a word's first subtoken is scored, so the tail of a huge one is not missed.
MAX_WORD_CHARACTERS = 200


class Subwords:
    def __init__(self, source: ModelSource) -> None:
        self._tokenizer = _load_tokenizer(source)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text.
        # Byte-level vocabularies tell the start of a word by the space before it.
        self._lead = " " if "ByteLevel" in repr(self._tokenizer.pre_tokenizer) else ""
        framed = self._tokenizer.encode("-")
        inner = [position for position, special in enumerate(framed.special_tokens_mask) if not special]
        self.opening, self.closing = framed.ids[: inner[0]], framed.ids[inner[-1] + 1 :]
        self._placeholder = framed.ids[inner[0] : inner[-1] + 1]

    def of(self, words: Iterable[str]) -> dict[str, list[int]]:
        """Each distinct word's subtokens. One that has none, such as a zero-width space, reads as a dash."""
        distinct = list(dict.fromkeys(words))
        texts = [
            self._lead + word[:MAX_WORD_CHARACTERS].encode(errors="replace").decode() for word in distinct
        ]
        encoding = self._tokenizer.encode(texts, is_pretokenized=True, add_special_tokens=False)
        subtokens: list[list[int]] = [[] for _ in distinct]
        for word_index, subtoken in zip(encoding.word_ids, encoding.ids, strict=True):
            subtokens[word_index or 0].append(subtoken)
        return {
            word: ids[:MAX_WORD_SUBTOKENS] or self._placeholder
            for word, ids in zip(distinct, subtokens, strict=True)
        }

    def of_text(self, text: str, limit: int) -> list[int]:
        """The first subtokens of a text."""
        words = text.split()[:limit]
        subtokens = self.of(words)
        return [subtoken for word in words for subtoken in subtokens[word]][:limit]


def _load_tokenizer(source: ModelSource) -> Tokenizer:
    folder = source.folder
    settings = read_settings(folder / "tokenizer_config.json")
    try:
        if (folder / "tokenizer.json").exists():
            return Tokenizer.from_file(str(folder / "tokenizer.json"))
        if (folder / "vocab.txt").exists():
            return BertWordPieceTokenizer(
                str(folder / "vocab.txt"),
                lowercase=settings.get("do_lower_case", True),
                strip_accents=settings.get("strip_accents"),
            )._tokenizer
        if (folder / "merges.txt").exists():
            tokenizer = ByteLevelBPETokenizer(
                str(folder / "vocab.json"), str(folder / "merges.txt")
            )._tokenizer
            closing, opening = ((token, tokenizer.token_to_id(token)) for token in ("</s>", "<s>"))
            tokenizer.post_processor = processors.RobertaProcessing(closing, opening)
            return tokenizer
    except Exception as error:  # The library raises nothing narrower.
        raise InputError(source.name, f"its tokenizer is damaged ({error})") from error
    if not any(folder.glob("*.model")):
        raise InputError(source.name, "the model has no tokenizer: tokenizer.json is missing")
    return require("transformers", "torch").AutoTokenizer.from_pretrained(folder).backend_tokenizer
