"""The model card: the README.md in a trained model's folder."""

from gritner.model.manifest import ModelManifest, Report
from gritner.training.run import Run

NOT_ACCURACY = (
    "Those labels may be wrong, so this is not accuracy. "
    "To measure that, score the model on checked sentences that it has not seen."
)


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
    if report.scores and not report.is_accuracy:
        lines += ["", f"Agreement with the labels of {report.dev_words:,} words of dev data, in percent:", ""]
        lines += [f"- {view} view: {row['f1']:.2f}" for view, row in report.scores.items()]
        lines += ["", NOT_ACCURACY]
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
