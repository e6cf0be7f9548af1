"""Time and peak memory as the input grows: plain text, and a folder of ALTO pages."""

import tempfile
from itertools import islice
from pathlib import Path
from xml.sax.saxutils import quoteattr

import corpora
from common import options, run_measured, save

WORDS_A_LINE, WORDS_A_PAGE = 10, 300
READ = "import gritner, sys; sum(1 for _ in gritner.read(sys.argv[1]))"


def alto_page(words: list[str]) -> str:
    strings = [
        f'<String CONTENT={quoteattr(word)} WC="0.9" WIDTH="90" HEIGHT="20" '
        f'HPOS="{at % WORDS_A_LINE * 100}" VPOS="{at // WORDS_A_LINE * 30}"/><SP/>'
        for at, word in enumerate(words)
    ]
    lines = "".join(
        f"<TextLine>{''.join(strings[at : at + WORDS_A_LINE])}</TextLine>"
        for at in range(0, len(words), WORDS_A_LINE)
    )
    page = f'<Page WIDTH="1000" HEIGHT="1000"><PrintSpace><TextBlock>{lines}</TextBlock></PrintSpace></Page>'
    return f'<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Layout>{page}</Layout></alto>'


def main() -> None:
    articles = corpora.wikipedia_articles(options(__doc__).parse_args().data)
    words = list(islice((word for article in articles for word in article.text.split()), 1_000_000))
    runs = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size in (100_000, 1_000_000):
            (text := folder / "text.txt").write_text(" ".join(words[:size]), "utf-8")
            runs[f"tag, one text file of {size:,} words"] = run_measured(
                "-m", "gritner", "tag", text, "-o", folder / "out.jsonl"
            )
        (pages := folder / "pages").mkdir()
        for count in (100, 1000):
            for number in range(count):
                page = alto_page(words[number * WORDS_A_PAGE :][:WORDS_A_PAGE])
                (pages / f"{number}.xml").write_text(page, "utf-8")
            runs[f"read, {count:,} ALTO pages"] = run_measured("-c", READ, pages)
            runs[f"tag, {count:,} ALTO pages"] = run_measured(
                "-m", "gritner", "tag", pages, "-o", folder / "out.csv"
            )
    save(
        "scale",
        "Time and memory as the input grows",
        f"Whole processes with default options, on Wikipedia text. A page has {WORDS_A_PAGE} words. A text "
        "file is one document, so its text and entities are held until it is written.",
        "python benchmarks/scale.py",
        [
            {"Job": job, "Seconds": round(seconds, 1), "Peak MB": round(peak)}
            for job, (seconds, peak) in runs.items()
        ],
    )


if __name__ == "__main__":
    main()
