"""Turning words into a model's subtokens."""

import json
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from gritner.errors import GritnerError, InputError, require
from gritner.model.files import read_settings
from gritner.model.source import ModelSource

MAX_WORD_SUBTOKENS = 20  # Only a word's first subtoken is scored, so the tail of a huge one is not missed.
MAX_WORD_CHARACTERS = 200
_XLM_ROBERTA = ("FacebookAI/xlm-roberta-base", "xlm-roberta-base")  # Others may have changed its tokenizer.

Encode = Callable[[str, bool], list[int]]  # The second says whether to add the opening and closing marks.


class Subwords:
    def __init__(self, source: ModelSource) -> None:
        pieces = source.whole_folder / "sentencepiece.bpe.model"
        is_xlm_roberta = (source.pinned_name or "").partition("@")[0] in _XLM_ROBERTA and pieces.exists()
        self._encode, is_byte_level = (_xlm_roberta(pieces), False) if is_xlm_roberta else _load(source)
        # Byte-level vocabularies tell the start of a word by the space before it.
        self._lead = " " if is_byte_level else ""
        framed, inner = self._encode("-", True), self._encode("-", False)
        start = next(at for at in range(len(framed)) if framed[at : at + len(inner)] == inner)
        self.opening, self.closing = framed[:start], framed[start + len(inner) :]
        self._placeholder = inner

    def of(self, words: Iterable[str]) -> dict[str, list[int]]:
        """Each distinct word's subtokens. One that has none, such as a zero-width space, reads as a dash."""
        return {word: self._of_word(word) or self._placeholder for word in dict.fromkeys(words)}

    def _of_word(self, word: str) -> list[int]:
        text = self._lead + word[:MAX_WORD_CHARACTERS].encode(errors="replace").decode()
        return self._encode(text, False)[:MAX_WORD_SUBTOKENS]

    def of_text(self, text: str, limit: int) -> list[int]:
        """The first subtokens of a text."""
        words = text.split()[:limit]
        subtokens = self.of(words)
        return [subtoken for word in words for subtoken in subtokens[word]][:limit]


@cache
def _xlm_roberta(path: Path) -> Encode:
    """SentencePiece opens this huge vocabulary in half the time and a quarter of the memory."""
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_file=str(path))

    def encode(text: str, is_framed: bool) -> list[int]:
        ids = [piece + 1 if piece else 3 for piece in processor.encode(text)]  # As fairseq numbered them.
        return [0, *ids, 2] if is_framed else ids

    return encode


def _load(source: ModelSource) -> tuple[Encode, bool]:
    """The function that encodes a text, and whether it reads bytes. "[SEP]" in a user's text is text.

    Transformers needs a release of tokenizers before 1.0, which has another interface. Both read one format.
    """
    try:
        tokenizer: Any = Tokenizer.from_str(_description(source))
        is_byte_level = "ByteLevel" in repr(tokenizer.decoder) + repr(tokenizer.pre_tokenizer)
        if hasattr(tokenizer, "compile"):
            tokenizer.truncation = tokenizer.padding = None
            encode = partial(tokenizer.compile().encode, encode_special_tokens=True)
        else:
            tokenizer.no_truncation()
            tokenizer.no_padding()
            tokenizer.encode_special_tokens, encode = True, tokenizer.encode
    except GritnerError:
        raise
    except Exception as error:  # The library raises nothing narrower.
        raise InputError(source.name, f"its tokenizer is damaged ({error})") from error
    return lambda text, is_framed: encode(text, add_special_tokens=is_framed).ids, is_byte_level


def _description(source: ModelSource) -> str:
    """The text of tokenizer.json, or what it would be for a model that has only a vocabulary."""
    folder = source.whole_folder
    if (folder / "tokenizer.json").exists():
        return (folder / "tokenizer.json").read_text("utf-8")
    if (folder / "vocab.txt").exists():
        return json.dumps({"version": "1.0", "added_tokens": []} | _word_pieces(folder))
    if (folder / "merges.txt").exists():
        return json.dumps({"version": "1.0", "added_tokens": []} | _byte_pairs(folder))
    if not any(folder.glob("*.model")):
        raise InputError(source.name, "the model has no tokenizer: tokenizer.json is missing")
    return require("transformers", "torch").AutoTokenizer.from_pretrained(folder).backend_tokenizer.to_str()


def _lines(path: Path) -> list[str]:
    return [line.rstrip() for line in path.read_bytes().decode().removesuffix("\n").split("\n")]


def _word_pieces(folder: Path) -> dict[str, Any]:
    settings = read_settings(folder / "tokenizer_config.json")
    vocabulary = {token: number for number, token in enumerate(_lines(folder / "vocab.txt"))}
    return {
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            "strip_accents": settings.get("strip_accents"),
            "lowercase": settings.get("do_lower_case", True),
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {
            "type": "WordPiece",
            "vocab": vocabulary,
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
        "post_processor": _frame(vocabulary, "[CLS]", "[SEP]"),
    }


def _byte_pairs(folder: Path) -> dict[str, Any]:
    vocabulary = read_settings(folder / "vocab.json")
    merges = [line.split(" ") for line in _lines(folder / "merges.txt") if not line.startswith("#version")]
    as_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": True}
    return {
        "pre_tokenizer": as_bytes,
        "model": {"type": "BPE", "vocab": vocabulary, "merges": merges},
        "post_processor": _frame(vocabulary, "<s>", "</s>"),
        "decoder": as_bytes,
    }


def _frame(vocabulary: dict[str, int], opening: str, closing: str) -> dict[str, Any]:
    return {
        "type": "BertProcessing",
        "cls": [opening, vocabulary[opening]],
        "sep": [closing, vocabulary[closing]],
    }
