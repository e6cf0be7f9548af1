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
    lines += ["", f"{'type':<{width}} precision  recall      f1    gold predicted  f1, 95% interval"]
    lines += [
        f"{label:<{width}} {row['precision']:9.2f} {row['recall']:7.2f} {row['f1']:7.2f} "
        f"{row['gold']:7} {row['predicted']:9}  {row['low']:6.2f} to {row['high']:6.2f}"
        for label, row in [*result["types"].items(), ("(all)", result)]
    ]
    lines += ["", "Errors: " + ", ".join(f"{count:,} {kind}" for kind, count in result["errors"].items())]
    for one in result.get("mistakes", ()):
        gold, found = (
            " ".join(f"[{' '.join(span['text'].split())}] {span['label']}" for span in one[side]) or "nothing"
            for side in ("gold", "predicted")
        )
        lines.append(f"{one['kind']:14}  {one['document']} at {one['start']}: {gold}, found as {found}")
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
    is_paired, sides = "gain" in result, {"A": result["runs"], "B": result["against"]}
    lines = [
        f"{name}: {_spread(side)}" + ("" if is_paired else f" over {len(side['scores'])} runs")
        for name, side in sides.items()
    ]
    evidence = (
        "gain {gain:.2f}, from {low:.2f} to {high:.2f}" if is_paired else "epsilon-min {epsilon_min:.3f}"
    )
    verdict = "is" if result["significant"] else "is not shown to be"
    lines += [f"A {verdict} better than B at p < {result['alpha']:g} ({evidence.format(**result)})."]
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
