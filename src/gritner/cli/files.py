"""The commands `score` and `convert`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import gritner
from gritner.cli import options
from gritner.errors import GritnerError

if TYPE_CHECKING:
    from gritner.metrics.scores import Scores

commands = typer.Typer()


def _parse_label_map(values: list[str]) -> dict[str, str | None]:
    label_map = {}
    for pair in (pair for value in values for pair in value.split(",")):
        old, equals, new = (part.strip() for part in pair.partition("="))
        if not (old and equals):
            raise GritnerError(f"--label-map takes OLD=NEW, or OLD= to drop a type, not {pair!r}")
        label_map[old] = new or None
    return label_map


def _table(scores: "Scores") -> str:
    from gritner.formats.terminal import printable

    width = max(map(len, ["precision", *scores["types"]]))
    lines = [f"{key:<{width}} {scores[key]:9.2f}" for key in ("precision", "recall", "f1", "token_f1")]
    lines += ["", f"{'type':<{width}} precision  recall      f1    gold predicted"]
    lines += [
        f"{label:<{width}} {row['precision']:9.2f} {row['recall']:7.2f} {row['f1']:7.2f} "
        f"{row['gold']:7} {row['predicted']:9}"
        for label, row in scores["types"].items()
    ]
    return printable("\n".join(lines))


@commands.command()
def score(
    gold: Annotated[Path, typer.Argument(help="The true labels.")],
    pred: Annotated[Path, typer.Argument(help="Predicted labels for the same text.")],
    label_map: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD=NEW,...", help="Rename types on both sides. OLD= drops a type."),
    ] = None,
    from_: options.From = None,
    label_list: options.LabelList = None,
    as_json: options.Json = False,
) -> None:
    """Print precision, recall and F1 in percent, overall and by type."""
    scores = gritner.score(
        gold,
        pred,
        label_map=_parse_label_map(label_map or []),
        from_=from_,
        label_list=options.split_list(label_list),
    )
    print(json.dumps(scores) if as_json else _table(scores))


@commands.command()
def convert(
    inputs: options.Inputs,
    output: options.Output = None,
    from_: options.From = None,
    to: options.To = None,
    lines: options.Lines = False,
    language: options.Language = "en",
    label_list: options.LabelList = None,
) -> None:
    """Write the same text and entities in another format."""
    gritner.convert(**options.given(locals(), label_list=options.split_list(label_list)))
