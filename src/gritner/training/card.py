"""The model card: the README.md in a trained model's folder."""

from typing import Any

AS_GIVEN = "as given"  # Only against such dev labels is a score accuracy.
NOT_ACCURACY = (
    "Those labels may be wrong, so this is not accuracy. "
    "To measure that, score the model on checked sentences that it has not seen."
)


def model_card(manifest: dict[str, Any], tags: list[str]) -> str:
    recipe, report = manifest["recipe"], manifest["report"]
    parts = [part for part in recipe["parts"] if part != "names" or manifest["names"]]
    facts = {
        "Types": ", ".join(tag[2:] for tag in tags[1::2]),
        "Language": recipe["language"],
        "Encoder": f"{recipe['encoder']}, {recipe['layers']} layers, with a CRF",
        "Recipe": "the paper's" if recipe["is_paper"] else ", ".join(parts) or "plain",
        "Retrieval": "{retriever}, {views}, {context}".format(**recipe) if recipe["retriever"] else "none",
        "Labels": report["labels"],
        "Training data": f"{report['sentences']:,} sentences, {report['words']:,} words",
        "Training": f"{report['epochs']} epochs in {report['minutes']} minutes, seed {recipe['seed']}",
    }
    lines = ["---", "pipeline_tag: token-classification", "tags: [gritner]", "---", ""]
    lines += ["# A named-entity tagger trained by gritner", ""]
    lines += ["Use it with `gritner tag FILE --model FOLDER`, or `gritner.load(FOLDER)`.", ""]
    lines += [f"- {name}: `{str(value).replace('`', ' ')}`" for name, value in facts.items()]
    if report["scores"] and report["labels"] != AS_GIVEN:
        lines += [
            "",
            f"Agreement with the labels of {report['dev_words']:,} words of dev data, in percent:",
            "",
        ]
        lines += [f"- {view} view: {row['f1']:.2f}" for view, row in report["scores"].items()]
        lines += ["", NOT_ACCURACY]
    elif report["scores"]:
        lines += [
            "",
            f"Entity scores on {report['dev_words']:,} words of dev data, which training also consulted.",
        ]
        lines += ["", "| View | Precision | Recall | F1 |", "| --- | --- | --- | --- |"]
        lines += [
            f"| {view} | {row['precision']:.2f} | {row['recall']:.2f} | {row['f1']:.2f} |"
            for view, row in report["scores"].items()
        ]
    if manifest["repair"] or recipe["retriever"] == "self":
        lines += [
            "",
            "This folder holds words or sentences of the training text. Share it with that in mind.",
        ]
    return "\n".join(lines) + "\n"
