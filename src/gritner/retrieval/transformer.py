"""Running a Hugging Face encoder over sentences, for the dense and self retrievers."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

from gritner.errors import GritnerError, require
from gritner.model.source import find_encoder
from gritner.storage import StrPath

MAX_SUBTOKENS = 512
BATCH_SUBTOKENS = 2048


class Transformer:
    def __init__(self, name: StrPath) -> None:
        require("torch", "torch")
        transformers = require("transformers", "torch")
        transformers.logging.disable_progress_bar()
        folder = find_encoder(name).folder  # Given a name, transformers would ask the hub each time.
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
            self.model = transformers.AutoModel.from_pretrained(folder, use_safetensors=True).eval()
        except (OSError, ValueError) as error:
            raise GritnerError(
                f"The encoder {name} cannot be loaded: {str(error).splitlines()[0]} "
                "Give a Hugging Face model's name, or a folder with safetensors weights."
            ) from error

    def fingerprint(self) -> str:
        """It changes with the weights, wherever they came from."""
        digest = hashlib.sha256()
        for parameter in self.model.parameters():
            digest.update(parameter.detach().flatten()[:256].float().numpy().tobytes())
        return digest.hexdigest()

    def tokenize(self, sentences: Sequence[str]) -> list[list[int]]:
        limit = min(self.tokenizer.model_max_length, MAX_SUBTOKENS)
        stripped = [sentence.strip() for sentence in sentences]
        return self.tokenizer(stripped, truncation=True, max_length=limit)["input_ids"] if stripped else []

    def run(self, subtokens: Sequence[list[int]]) -> Iterator[tuple[list[int], Any, Any]]:
        """Batches of like length: which sentences, every layer's states, and the mask of real subtokens."""
        import torch

        order = sorted(range(len(subtokens)), key=lambda row: -len(subtokens[row]))
        start = 0
        while start < len(order):
            rows = order[start : start + max(BATCH_SUBTOKENS // len(subtokens[order[start]]), 1)]
            start += len(rows)
            ids = torch.nn.utils.rnn.pad_sequence(
                [torch.tensor(subtokens[row]) for row in rows], batch_first=True, padding_value=-1
            )
            mask = ids >= 0
            ids[~mask] = self.tokenizer.pad_token_id or 0
            output = self.model(input_ids=ids, attention_mask=mask.long(), output_hidden_states=True)
            yield rows, output.hidden_states, mask
