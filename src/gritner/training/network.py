"""The model while it is trained: an encoder, hints, first-subtoken scores and a CRF."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from gritner.errors import GritnerError, option
from gritner.model import onnx_engine
from gritner.model.difference import DOWN, UP, combined
from gritner.model.encoder import Encoder
from gritner.model.files import DIFFERENCE, WEIGHTS
from gritner.model.source import BASE, HINT_PROJECTION, HINT_TABLE, NEEDS_MANIFEST, TRANSITIONS, ModelSource
from gritner.model.torch_engine import changed_input, has_gpu, layers_of, load_classifier
from gritner.model.windows import Batch
from gritner.parallel import usable_cores
from gritner.recognition import hints
from gritner.storage import replacing, writing_tensors
from gritner.training.crf import Crf
from gritner.training.examples import Step
from gritner.training.objectives import View
from gritner.training.recipe import Recipe, is_tagger

HINT_RATE = 3e-3


class Network(nn.Module):
    def __init__(self, source: ModelSource, tags: list[str], recipe: Recipe) -> None:
        super().__init__()
        self.recipe, self._is_new = recipe, not (is_tagger(source) and set(tags) <= set(source.tags))
        self._source, self.model = source, _classifier(source, tags, recipe.layers)
        self.crf = Crf(tags)
        layers = layers_of(self.model)
        if not layers and (recipe.frozen or recipe.hint_layer is not None):
            raise GritnerError(
                f"{source.name} has no separate layers; "
                f"add {option('freeze', 0)} and {option('without', 'hints')}."
            )
        self.hint_table = self.hint_projection = None
        if recipe.hint_layer is not None:  # From zero, so that training starts at the encoder as it was.
            self.hint_table = nn.Parameter(torch.zeros(hints.ROWS, hints.SIZE))
            self.hint_projection = nn.Parameter(torch.randn(hints.SIZE, source.width) * hints.SIZE**-0.5)
        for name, own in self._own_weights().items():
            if (saved := source.own_weight(name)) is not None and (
                name != TRANSITIONS or source.tags == tags
            ):
                own.data.copy_(torch.from_numpy(saved))
        self._lower: Encoder | None = None
        if recipe.frozen is not None:
            self._freeze(source, layers[: recipe.frozen])
        if recipe.rank:
            for module in list(self.model.base_model.modules()):
                if isinstance(module, nn.Linear) and module.weight.requires_grad:
                    _add_low_rank(module, recipe.rank)

    def _freeze(self, source: ModelSource, layers: Any) -> None:
        for module in (
            getattr(self.model.base_model, "embeddings", self.model.get_input_embeddings()),
            *layers,
        ):
            module.requires_grad_(False)
        if layers and onnx_engine.can_run(source) and not has_gpu():  # In int8, they cost a third as much.
            self._lower = Encoder(source, usable_cores(), len(layers))
            for layer in layers:
                layer.forward = lambda states, *_, **__: states

    def forward(self, step: Step) -> list[View]:
        return [self._view(batch, step) for batch in step.views]

    def _view(self, batch: Batch, step: Step) -> View:
        def tensor(array: np.ndarray) -> Tensor:
            return torch.from_numpy(array).to(self.crf.transitions.device)

        def first_trained_input(states: Tensor) -> Tensor:
            rows = states.flatten(0, 1)
            if self._lower:
                everywhere = batch._replace(picks=np.arange(batch.ids.size, dtype=np.int32))
                rows = tensor(self._lower.engine.run([everywhere])[0])
            if step.hints is not None:
                vectors = nn.functional.embedding(tensor(step.hints), self.hint_table, padding_idx=0).sum(1)
                rows = rows.index_add(
                    0, tensor(batch.starts), (vectors @ self.hint_projection).to(rows.dtype)
                )
            return rows.view_as(states)

        layer = self.recipe.frozen if self._lower else self.recipe.hint_layer
        with changed_input(self.model, layer, first_trained_input):
            output = self.model(
                input_ids=tensor(batch.ids).long(),
                attention_mask=tensor(batch.mask).long(),
                output_hidden_states=True,
            )
        picks, counts = tensor(batch.picks).long(), np.array(step.counts)
        mask = tensor(np.arange(counts.max()) < counts[:, None])
        scores = padded(output.logits.flatten(0, 1)[picks].float(), mask)
        return View(scores, mask, output.hidden_states[-1].flatten(0, 1)[picks].float())

    def parameter_groups(self) -> list[dict[str, Any]]:
        """For the optimiser, each with its peak learning rate."""
        rate = self.recipe.learning_rate
        encoder = [one for one in self.model.base_model.parameters() if one.requires_grad]
        inside = set(self.model.base_model.parameters())
        head = [one for one in self.model.parameters() if one not in inside]
        groups = [
            {"params": encoder, "peak": rate, "weight_decay": 0.01},
            {"params": head, "peak": self.recipe.head_rate if self._is_new else rate},
            {"params": [self.crf.transitions], "peak": self.recipe.crf_rate},
        ]
        if self.hint_table is not None:
            groups += [{"params": [self.hint_table], "peak": HINT_RATE}]
            groups += [{"params": [self.hint_projection], "peak": HINT_RATE / 10}]
        return groups

    def _own_weights(self) -> dict[str, Tensor]:
        own = {
            TRANSITIONS: self.crf.transitions,
            HINT_TABLE: self.hint_table,
            HINT_PROJECTION: self.hint_projection,
        }
        return {name: values for name, values in own.items() if values is not None}

    def save_settings(self, folder: Path) -> None:
        base = self._source.pinned_name if self.recipe.rank else None
        self.model.config.update(
            {"architectures": [type(self.model).__name__], NEEDS_MANIFEST: True, BASE: base}
        )
        self.model.config.save_pretrained(folder)

    def _difference(self) -> dict[str, Tensor]:
        learnt = {name: one for name, one in self.model.named_parameters() if one.requires_grad}
        arrays = {name: one.detach().cpu().numpy() for name, one in (learnt | self._own_weights()).items()}
        both = combined(self._source.difference(), arrays)
        return {name: torch.from_numpy(one).half() for name, one in both.items()}

    def save_weights(self, folder: Path) -> None:
        path = folder / (DIFFERENCE if self.recipe.rank else WEIGHTS)
        weights = self._difference() if self.recipe.rank else self.model.state_dict() | self._own_weights()
        with writing_tensors(path), replacing(path) as draft:
            save_file(
                {name: one.detach().contiguous() for name, one in weights.items()}, draft, {"format": "pt"}
            )


def _add_low_rank(layer: nn.Linear, rank: int) -> None:
    """The layer's weight stays fixed, and a product of two thin matrices is learnt beside it, from zero."""
    layer.weight.requires_grad_(False)
    down, up = nn.Linear(layer.in_features, rank).weight, nn.Parameter(torch.zeros(layer.out_features, rank))
    layer.register_parameter(DOWN, down)
    layer.register_parameter(UP, up)
    layer.register_forward_hook(lambda _, given, output: output + given[0] @ down.T @ up.T)


def padded(rows: Tensor, mask: Tensor) -> Tensor:
    """[words, size] as [sentences, words, size]."""
    return rows.new_zeros(*mask.shape, rows.shape[1]).masked_scatter(mask[..., None], rows)


def _classifier(source: ModelSource, tags: list[str], layers: int) -> Any:
    """A tagger keeps what its head knows of these tags."""
    settings: dict[str, Any] = {"num_hidden_layers": layers} if layers != source.layers else {}
    if not has_gpu():  # On short sentences in bfloat16, torch's fused attention is the slower.
        settings["attn_implementation"] = "eager"
    model = load_classifier(source, **settings, **({} if is_tagger(source) else {"num_labels": len(tags)}))
    if is_tagger(source):
        old, places = model.classifier, {tag: place for place, tag in enumerate(source.tags)}
        model.classifier = new = nn.Linear(old.in_features, len(tags))
        for place, tag in enumerate(tags):
            if (known := places.get(tag, places.get(f"I{tag[1:]}", places.get(tag[2:])))) is not None:
                new.weight.data[place], new.bias.data[place] = old.weight.data[known], old.bias.data[known]
    model.config.id2label = dict(enumerate(tags))
    model.config.label2id = {tag: place for place, tag in enumerate(tags)}
    return model
