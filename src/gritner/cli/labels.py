"""The commands for wrong labels: `sample`, `noise-matrix`, `audit`, `merge`, `label` and `probe`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import gritner
from gritner.cli import options

commands = typer.Typer()

Noisy = Annotated[Path, typer.Argument(help="The labelled data.")]
Clean = Annotated[Path, typer.Argument(help="Sentences of it, with their labels checked.")]


@commands.command()
def sample(
    inputs: options.Inputs,
    output: options.Output = None,
    n: Annotated[int, typer.Option("-n", help="How many sentences.")] = 200,
    seed: options.Seed = 0,
    from_: options.From = None,
    to: options.To = None,
    label_list: options.LabelList = None,
) -> None:
    """Draw sentences at random, to check by hand. A .json output holds Label Studio tasks."""
    gritner.sample(**options.given(locals(), label_list=options.split_list(label_list)))


def _matrix_table(result: dict[str, Any]) -> str:
    from gritner.formats.terminal import printable

    labels = result["labels"]
    rows = [["true \\ given", *labels, "tokens", "more needed"]]
    for label, chances in zip(labels, result["matrix"], strict=True):
        cells = [f"{chance:.3f}" if result["tokens"][label] else "?" for chance in chances]
        rows.append([label, *cells, f"{result['tokens'][label]:,}", f"{result['tokens_needed'][label]:,}"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    error = f"expected_error {result['expected_error']:.4g}; with more, {result['target_error']:g}"
    return printable("\n".join([*lines, "", error]))


@commands.command()
def noise_matrix(
    noisy: Noisy,
    clean: Clean,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="An HTML file for a heat map.")
    ] = None,
    sampling: Annotated[
        str, typer.Option(metavar="variable|fixed", help="How tokens are drawn.")
    ] = "variable",
    tokens: Annotated[int | None, typer.Option(help="Draw so many: in all, or if fixed, a class.")] = None,
    target_error: Annotated[float, typer.Option(help="Say how many more tokens would reach this.")] = 0.01,
    seed: options.Seed = 0,
    from_: options.From = None,
    label_list: options.LabelList = None,
    as_json: options.Json = False,
) -> None:
    """Estimate how each true class gets labelled, and how sure that estimate is."""
    result = gritner.noise_matrix(
        **options.given(locals(), label_list=options.split_list(label_list), as_json=None)
    )
    print(json.dumps(result) if as_json else _matrix_table(result))


@commands.command()
def audit(
    inputs: options.Inputs,
    output: Annotated[
        str, typer.Option("--output", "-o", help="A .jsonl or .html file, or .json for Label Studio.")
    ] = "-",
    model: Annotated[str | None, typer.Option(help="A tagger that has not learnt from these labels.")] = None,
    clean: Annotated[Path | None, typer.Option(help="Sentences that were already checked.")] = None,
    encoder: options.Encoder = None,
    limit: Annotated[int | None, typer.Option(help="Only the worst so many.")] = None,
    repair: Annotated[bool, typer.Option("--repair", help="The text is noisy too.")] = False,
    kb: options.KnowledgeBase = None,
    language: options.LexiconLanguage = None,
    seed: options.Seed = 0,
    probabilities: Annotated[Path | None, typer.Option(help="A .npy file for the predictions.")] = None,
    from_: options.From = None,
    to: Annotated[
        str | None, typer.Option(metavar="jsonl|html|label-studio", help="The output's format.")
    ] = None,
    label_list: options.LabelList = None,
) -> None:
    """Rank the labels that are probably wrong, each with a suggestion."""
    gritner.audit(**options.given(locals(), label_list=options.split_list(label_list)))


@commands.command()
def merge(
    noisy: Noisy,
    clean: Clean,
    output: options.Output = None,
    from_: options.From = None,
    to: options.To = None,
    label_list: options.LabelList = None,
) -> None:
    """Write the data with the checked sentences' labels in place of its own."""
    gritner.merge(**options.given(locals(), label_list=options.split_list(label_list)))


@commands.command()
def label(
    inputs: options.Inputs,
    names: Annotated[list[str], typer.Option(metavar="TYPE=FILE...", help="A list of names, one a line.")],
    output: options.Output = None,
    repair: Annotated[bool, typer.Option(help="Also match each word as it was probably meant.")] = True,
    kb: options.KnowledgeBase = None,
    language: options.LexiconLanguage = None,
    from_: options.From = None,
    to: options.To = None,
    lines: options.Lines = False,
) -> None:
    """Label text from name lists, in spite of typos and inflection."""
    gritner.label(**locals())


@commands.command()
def probe(
    noisy: Noisy,
    clean: Annotated[
        Path, typer.Argument(help="The true labels of all of it, from which samples are drawn.")
    ],
    test: Annotated[Path, typer.Argument(help="Test data with true labels.")],
    methods: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            help="clean-only, noisy-only, noise-layer, bilstm, relabelled, self-trained or all-clean.",
        ),
    ] = None,
    size: Annotated[int, typer.Option(help="Of each clean sample.")] = 200,
    sampling: Annotated[
        str, typer.Option(metavar="sentences|variable|fixed", help="What is drawn.")
    ] = "sentences",
    seeds: Annotated[int, typer.Option(help="How many samples.")] = 3,
    encoder: options.Encoder = None,
    dev: Annotated[Path | None, typer.Option(help="Chooses the BiLSTM's epoch.")] = None,
    vectors: Annotated[Path | None, typer.Option(help="The BiLSTM's word vectors, as text.")] = None,
    epochs: Annotated[int, typer.Option(help="The BiLSTM's.")] = 80,
    as_json: options.Json = False,
) -> None:
    """Compare ways to use wrong labels, on frozen features and over many seeds."""
    results = gritner.probe(**options.given(locals(), as_json=None))
    lines = [
        f"{method:14}"
        + "   ".join(f"{metric} {options.mean_and_deviation(one)}" for metric, one in scores.items())
        for method, scores in results.items()
    ]
    print(json.dumps(results) if as_json else "\n".join(lines))
