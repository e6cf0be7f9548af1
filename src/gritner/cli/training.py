"""The commands `train`, `harden` and `compare`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import gritner
from gritner.cli import options

commands = typer.Typer()

Folder = Annotated[Path, typer.Option("--output", "-o", help="A new folder for the model.")]
Fast = Annotated[bool, typer.Option("--fast", help="Make a small model, many times faster.")]
Minutes = Annotated[float | None, typer.Option(help="Fit the whole run into this time.")]
Epochs = Annotated[
    float | None, typer.Option(help="Passes over the data. Default: 3, or more for a small set.")
]


def _panel(name: str) -> Any:
    return lambda help, *names, **more: typer.Option(*names, help=help, rich_help_panel=name, **more)


_labels, _recipe, _paper = _panel("Wrong labels"), _panel("The recipe"), _panel("The paper's methods")


@commands.command()
def train(
    train: Annotated[list[Path], typer.Argument(metavar="TRAIN...", help="Labelled files.")],
    output: Folder,
    dev: Annotated[
        Path | None, typer.Option(help="Chooses the checkpoint. Default: a tenth of TRAIN.")
    ] = None,
    encoder: options.Encoder = None,
    kb: options.KnowledgeBase = None,
    fast: Fast = False,
    minutes: Minutes = None,
    epochs: Epochs = None,
    seed: options.Seed = 0,
    language: options.LexiconLanguage = None,
    from_: options.From = None,
    label_list: options.LabelList = None,
    clean: Annotated[Path | None, _labels("Checked sentences, by which the rest are relabelled.")] = None,
    noisy_labels: Annotated[
        bool, _labels("Labels are often wrong, and none is checked.", "--noisy-labels")
    ] = False,
    noise_layer: Annotated[
        bool, _labels("With --clean: a noise layer, not relabelling.", "--noise-layer")
    ] = False,
    repair: Annotated[bool | None, _recipe("Train on the repaired text.")] = None,
    scope: options.Scope = "document",
    typos: Annotated[float | None, _recipe("The highest level of fresh typos. Default: 0.3.")] = None,
    without: Annotated[
        list[str] | None, _recipe("Leave out a part, for an ablation.", metavar="PART")
    ] = None,
    layers: Annotated[int | None, _recipe("Keep only so many of the encoder's layers.")] = None,
    freeze: Annotated[int | None, _recipe("Lower layers that stay fixed. Default on a CPU: half.")] = None,
    learning_rate: Annotated[float | None, _recipe("The encoder's. Default: by its width.")] = None,
    crf_rate: Annotated[float | None, _recipe("The CRF's learning rate.")] = None,
    checkpoints: Annotated[int, _recipe("How often to score the dev data.")] = 4,
    paper: Annotated[bool, _paper("Its baseline: an encoder and a CRF.", "--paper")] = False,
    retriever: Annotated[
        str | None, _paper("Add its retrieval view.", metavar="bm25|dense|self|gold")
    ] = None,
    views: Annotated[str | None, _paper("Default: kl.", metavar="full|kl|l2")] = None,
    context: Annotated[str | None, _paper("Default: sent.", metavar="para|sent|sent-link")] = None,
    context_subtokens: Annotated[int, _paper("The most context for a sentence.")] = 512,
    gold: Annotated[Path | None, _paper("TRAIN without its noise, for --retriever gold.")] = None,
    gold_dev: Annotated[Path | None, _paper("The same for --dev.")] = None,
) -> None:
    """Train a tagger that withstands noisy text. Run the same command again to resume."""
    gritner.train(**options.given(locals(), label_list=options.split_list(label_list)))


@commands.command()
def harden(
    text: Annotated[list[Path], typer.Option(metavar="SOURCE...", help="Unlabelled text like yours.")],
    output: Folder,
    model: Annotated[str | None, typer.Argument(help="Default: dslim/bert-base-NER.")] = None,
    kb: options.KnowledgeBase = None,
    fast: Fast = False,
    encoder: Annotated[str | None, typer.Option(help="With --fast: where the small model starts.")] = None,
    minutes: Minutes = None,
    epochs: Epochs = None,
    seed: options.Seed = 0,
    language: options.LexiconLanguage = None,
    from_: options.From = None,
    lines: options.Lines = False,
) -> None:
    """Make a model robust, or small, with no labels."""
    gritner.harden(**locals())


@commands.command()
def compare(
    runs: Annotated[
        list[str], typer.Argument(metavar="A...", help="Numbers, models, or score --json files.")
    ],
    against: Annotated[list[str], typer.Option(metavar="B...", help="The runs to beat.")],
    metric: Annotated[str, typer.Option(help="The score to read from each file.")] = "f1",
    alpha: Annotated[float, typer.Option(help="The level of significance.")] = 0.01,
    threshold: Annotated[float, typer.Option(help="For epsilon-min. Dror et al. use 0.5.")] = 0.2,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Test whether one set of runs is better than another."""
    result = gritner.compare(runs, against, metric=metric, alpha=alpha, threshold=threshold, seed=seed)
    if as_json:
        return print(json.dumps(result))
    for name, side in (("A", result["runs"]), ("B", result["against"])):
        print(f"{name}: {options.mean_and_deviation(side)} over {len(side['scores'])} runs")
    verdict = "is" if result["significant"] else "is not shown to be"
    print(f"A {verdict} better than B at p < {alpha:g} (epsilon-min {result['epsilon_min']:.3f}).")
