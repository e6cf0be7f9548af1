"""Write docs/results.md from the saved results."""

import json
from pathlib import Path

RESULTS = Path(__file__).parent / "results"
PAGE = RESULTS.parents[1] / "docs" / "results.md"
SECTIONS = {
    "Accuracy": [
        "fields",
        "accuracy_typed",
        "accuracy_scanned",
        "accuracy_adapted",
        "confidence",
        "languages",
    ],
    "Linking and dates": ["linking", "linking_grouping", "linking_dates", "linking_scale"],
    "Training": [f"runs_{name}" for name in ("trained", "ablation", "curve", "methods", "contrastive")],
    "Wrong labels": [f"runs_{name}" for name in ("matrix", "noise_layer", "frozen", "tuned", "audit")],
    "Checking labels": [
        *(f"checking_{name}" for name in ("choosing", "interval", "teacher", "cues")),
        "own_types",
    ],
    "Speed and memory": [
        "default_speed",
        "repair_step",
        "speed",
        "start_up",
        "server",
        "workers",
        "commands",
        "scale",
        "indexing",
        "reading",
        "review",
    ],
    "Retrieval": [f"retrieval_{name}" for name in ("typos", "ocr", "transformer", "peers")],
    "Noise": ["noise", "ocr_confusions"],
}
OPENING = """# Results

`python benchmarks/results_page.py` writes this page from `benchmarks/results/`. The benchmarks need
the `.venv` that `make test` sets up, GNU time, Hunspell, Tesseract and the fonts named in
[noise.md](noise.md). They read the data sets from the folder given as `--data`; none is part of this project.
Settings were chosen on development sets. Each figure is from one run, unless its method says otherwise.
The tables on adapting, training, wrong labels and retrieval were measured with release 0.2.0, and so were
those on speed from "Words a second" to indexing. Its default model was dslim/bert-base-NER, and its repair
had no learnt chooser.

CoNLL-03 was labelled at the University of Antwerp (Tjong Kim Sang and De Meulder, 2003), WNUT-17 by crowd
workers (Derczynski et al., 2017) and HIPE by the impresso project. The noise in nat2021 is by Namysl,
Behnke and Köhler (2021). NoisyNER is by Hedderich, Zhu and Klakow (2021), on the corpus of Tkachenko,
Petmanson and Laur (2013). NoiseBench is by Merdjanovska, Aynetdinov and Akbik (2024), with clean labels by
Rücker and Akbik (2023). BOND's labels are by Liang et al. (2020), and CoNLL++ is by Wang et al. (2019).
BC5CDR is by Li et al. (2016), Tweebank's names by Jiang et al. (2022), and GermEval by Benikova et al.
(2014). HIPE's topres19th was labelled by the Living with Machines project, the web text by the Universal NER
project, Tweebank by Jiang et al. (2022) and GermEval by Benikova et al. (2014). WikiNEuRal is by Tedeschi et
al. (2021). The list of places merges dr5hn's
countries-states-cities database (ODbL) with Natural Earth.

The scripts hold [more runs](research.md#repeating-the-experiments) than have been made. Only those made are
here.
"""


def cell(value: object) -> str:
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def is_saved(name: str) -> bool:
    return (RESULTS / f"{name}.json").exists()


def table(name: str) -> str:
    result = json.loads((RESULTS / f"{name}.json").read_bytes())
    headings = list(result["rows"][0])
    rows = [
        headings,
        ["---"] * len(headings),
        *([cell(row[key]) for key in headings] for row in result["rows"]),
    ]
    lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    source = f"`{result['command']}` on {result['hardware']}.\n"
    return "\n\n".join([f"### {result['title']}", result["method"], lines, source])


def page() -> str:
    return "\n".join(
        [
            OPENING,
            *(
                part
                for title, names in SECTIONS.items()
                for part in [f"## {title}\n", *map(table, filter(is_saved, names))]
            ),
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
