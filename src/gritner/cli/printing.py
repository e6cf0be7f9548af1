"""Printing what the commands return."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

from gritner.options import Help

if TYPE_CHECKING:
    from gritner.retrieval import Hit

Json = Annotated[bool, Help("Print JSON.", flags=("--json",))]


def _print(result: Any, as_json: bool, lines: list[str]) -> None:
    from gritner.formats.terminal import printable

    print(json.dumps(result) if as_json else printable("\n".join(lines)))


def _spread(summary: dict[str, Any]) -> str:
    return f"{summary['mean']:.2f}" + (
        "" if summary["deviation"] is None else f" ± {summary['deviation']:.2f}"
    )


def scores(result: dict[str, Any], as_json: Json = False) -> None:
    width = max(map(len, ["precision", *result["types"]]))
    lines = [f"{key:<{width}} {result[key]:9.2f}" for key in ("precision", "recall", "f1", "token_f1")]
    lines += ["", f"{'type':<{width}} precision  recall      f1    gold predicted"]
    lines += [
        f"{label:<{width}} {row['precision']:9.2f} {row['recall']:7.2f} {row['f1']:7.2f} "
        f"{row['gold']:7} {row['predicted']:9}"
        for label, row in result["types"].items()
    ]
    _print(result, as_json, lines)


def damage(result: dict[str, float], as_json: Json = False) -> None:
    _print(result, as_json, [f"{key:16}{figure:6.2f}" for key, figure in result.items()])


def hits(
    result: "list[Hit]",
    context: Annotated[str | None, Help("Add each hit in this form.", "para|sent|sent-link")] = None,
    as_json: Json = False,
) -> None:
    for hit in result:
        record = hit.record() | ({"context": hit.context(context)} if context else {})
        _print(
            record,
            as_json or not sys.stdout.isatty(),
            [f"{hit.score:7.3f}  {hit.context(context or 'sent-link')}"],
        )


def comparison(result: dict[str, Any], as_json: Json = False) -> None:
    sides = {"A": result["runs"], "B": result["against"]}
    lines = [f"{name}: {_spread(side)} over {len(side['scores'])} runs" for name, side in sides.items()]
    verdict = "is" if result["significant"] else "is not shown to be"
    lines += [
        f"A {verdict} better than B at p < {result['alpha']:g} (epsilon-min {result['epsilon_min']:.3f})."
    ]
    _print(result, as_json, lines)


def noise_matrix(result: dict[str, Any], as_json: Json = False) -> None:
    labels = result["labels"]
    rows = [["true \\ given", *labels, "tokens", "more needed"]]
    for label, chances in zip(labels, result["matrix"], strict=True):
        cells = [f"{chance:.3f}" if result["tokens"][label] else "?" for chance in chances]
        rows.append([label, *cells, f"{result['tokens'][label]:,}", f"{result['tokens_needed'][label]:,}"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    error = f"expected_error {result['expected_error']:.4g}; with more, {result['target_error']:g}"
    _print(result, as_json, [*lines, "", error])


def study(result: dict[str, dict[str, Any]], as_json: Json = False) -> None:
    lines = [
        f"{method:14}" + "   ".join(f"{metric} {_spread(one)}" for metric, one in own.items())
        for method, own in result.items()
    ]
    _print(result, as_json, lines)
