"""The model card: the README.md in a trained model's folder."""

from typing import Any

from gritner.model.manifest import Estimate, ModelManifest, Report
from gritner.training.run import Run


def not_accuracy(manifest: ModelManifest) -> str:
    remedy = " To measure that, score the model on checked sentences that it has not seen."
    return f"Those labels may be wrong, so this is not accuracy.{'' if manifest.estimate else remedy}"


def estimate_lines(estimate: Estimate) -> list[str]:
    """A table that reads as well in a terminal as in Markdown."""

    def cell(scores: dict[str, Any] | None) -> str:
        return "{f1:.1f} ({low:.1f} to {high:.1f})".format(**scores) if scores else ""

    def by_type(scores: dict[str, Any]) -> dict[str, Any]:
        return scores["types"] | {"(all)": scores}

    given = by_type(estimate.given) if estimate.given else {}
    rows = [["Type", "Entities", "Model", "Given labels"]] + [
        [label.replace("|", " "), f"{own['entities']:,}", cell(own), cell(given.get(label))]
        for label, own in by_type(vars(estimate)).items()
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)][: 4 if given else 3]
    rows.insert(1, ["-" * width for width in widths])
    then = " Training then closed on those too." if estimate.is_before_closing else ""
    return [
        f"F1 and its 95% interval, on {estimate.sentences:,} checked sentences that the model had not seen."
        + then,
        "",
        *(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows),
    ]


def model_card(manifest: ModelManifest, report: Report, run: Run) -> str:
    recipe, retrieval = run.recipe, manifest.retrieval
    parts = [part for part in recipe.parts if part != "names" or manifest.names]
    facts = {
        "Types": ", ".join(run.tag_set.types),
        "Language": recipe.language or "detected for each text",
        "Encoder": f"{recipe.encoder}, {recipe.layers} layers, with a CRF",
        "Recipe": recipe.name or ", ".join(parts) or "plain",
        "Labels": report.labels,
        "Training data": f"{report.sentences:,} sentences, {report.words:,} words",
        "Training": f"{report.epochs} epochs in {report.minutes} minutes, seed {recipe.seed}",
    }
    lines = ["---", "pipeline_tag: token-classification", "tags: [gritner]", "---", ""]
    lines += ["# A named-entity tagger trained by gritner", ""]
    lines += ["Use it with `gritner tag FILE --model FOLDER`, or `gritner.load(FOLDER)`.", ""]
    lines += [f"- {name}: `{str(value).replace('`', ' ')}`" for name, value in facts.items()]
    if manifest.estimate:
        lines += ["", *estimate_lines(manifest.estimate)]
    if report.scores and not report.is_accuracy:
        lines += ["", f"Agreement with the labels of {report.dev_words:,} words of dev data, in percent:", ""]
        lines += [f"- {view} view: {row['f1']:.2f}" for view, row in report.scores.items()]
        lines += ["", not_accuracy(manifest)]
    elif report.scores:
        lines += [
            "",
            f"Entity scores on {report.dev_words:,} words of dev data, which training also consulted.",
        ]
        lines += ["", "| View | Precision | Recall | F1 |", "| --- | --- | --- | --- |"]
        lines += [
            f"| {view} | {row['precision']:.2f} | {row['recall']:.2f} | {row['f1']:.2f} |"
            for view, row in report.scores.items()
        ]
    if (manifest.repair and manifest.language) or (retrieval and retrieval.retriever == "self"):
        lines += [
            "",
            "This folder holds words or sentences of the training text. Share it with that in mind.",
        ]
    return "\n".join(lines) + "\n"
