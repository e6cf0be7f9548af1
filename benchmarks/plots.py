"""Draw the plots of docs/results.md from the saved results."""

import json

import matplotlib.pyplot as plt
from common import RESULTS
from matplotlib.figure import Figure
from tables import named, probes, sample_order

DOCS = RESULTS.parents[1] / "docs"


def speed() -> Figure:
    rows = json.loads((RESULTS / "speed.json").read_bytes())["rows"]
    figure, panels = plt.subplots(1, 2, figsize=(10, 3.8), sharex=True, sharey=True, layout="constrained")
    for panel, text in zip(panels, ("Clean", "Typos 0.2"), strict=True):
        for row in (row for row in rows if row[f"{text}: F1"]):
            marker = "o" if row["System"].startswith("gritner") else "s"
            panel.scatter(
                row[f"{text}: words a second"], row[f"{text}: F1"], label=row["System"], marker=marker
            )
        panel.set(title=text, xscale="log", xlabel="Words a second")
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("F1 on CoNLL-03")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def matrix_error() -> Figure | None:
    errors = [item for run in named("matrix ").values() for item in run["errors"].items()]
    figure, panel = plt.subplots(figsize=(4.2, 3.8), layout="constrained")
    panel.axline((0.01, 0.01), (0.1, 0.1), color="grey", linewidth=0.7)
    for sampling, marker in [("variable", "o"), ("fixed", "x")]:
        pairs = [pair for size, pair in errors if size.startswith(sampling)]
        panel.scatter(
            [pair[0] for pair in pairs], [pair[1] for pair in pairs], 18, label=sampling, marker=marker
        )
    panel.set(xscale="log", yscale="log", xlabel="Predicted squared error", ylabel="Observed")
    panel.legend(title="Sampling", frameon=False)
    return figure if errors else None


def clean_size() -> Figure | None:
    cells = {
        key[:3]: run["f1"] for key, run in probes("noisyner").items() if key[3] > 3 and key[1] != "bilstm"
    }
    figure, panels = plt.subplots(1, 3, figsize=(10, 3.4), sharey=True, layout="constrained")
    titles = {
        "variable": "Clean tokens",
        "fixed": "Clean tokens of each class",
        "sentences": "Clean sentences",
    }
    for panel, (sampling, title) in zip(panels, titles.items(), strict=True):
        for line in sorted({key[:2] for key in cells}):
            samples = sorted(
                (key[2] for key in cells if key[:2] == line and sampling in key[2]), key=sample_order
            )
            means, deviations = ([cells[*line, sample][side] for sample in samples] for side in (0, 1))
            style = {"label": "clean only", "color": "black"} if line[0] == "clean" else {"label": line[0]}
            panel.errorbar(
                [sample_order(one)[1] for one in samples],
                means,
                deviations,
                marker=".",
                elinewidth=0.5,
                **style,
            )
        panel.set_xlabel(title)
    panels[0].set_ylabel("Entity F1")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure if cells else None


def curve() -> Figure | None:
    figure, panel = plt.subplots(figsize=(5.5, 3.5), layout="constrained")
    for system, label in [
        ("plain", "Hugging Face fine-tune"),
        ("ours", "gritner train, a run for each point"),
    ]:
        points = sorted(point for run in named(f"curve {system}").values() for point in run["points"])
        panel.plot([point[0] for point in points], [point[1] for point in points], marker="o", label=label)
    panel.set(xlabel="Minutes", ylabel="Dev F1 at typos 0.2", xlim=(0, None))
    panel.legend(frameon=False)
    return figure if named("curve ") else None


if __name__ == "__main__":
    for plot in (speed, matrix_error, clean_size, curve):
        if drawn := plot():
            drawn.savefig(DOCS / f"{plot.__name__.replace('_', '-')}.png", dpi=90)
