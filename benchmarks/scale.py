"""Time and peak memory as the input grows: plain text, and a folder of ALTO pages."""

import tempfile
from itertools import islice
from pathlib import Path
from xml.sax.saxutils import quoteattr

import corpora
from common import options, run_measured, save

WORDS_A_LINE = 10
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
    parser = options(__doc__)
    parser.add_argument("--words", type=int, default=1000, help="on each page")
    arguments = parser.parse_args()
    articles, size = corpora.wikipedia_articles(arguments.data), arguments.words
    words = list(islice((word for article in articles for word in article.text.split()), 1_000_000))
    runs = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for count in (100_000, 1_000_000):
            (text := folder / "text.txt").write_text(" ".join(words[:count]), "utf-8")
            runs[f"repair, one text of {count:,} words"] = run_measured("-m", "gritner", "repair", text)
        (pages := folder / "pages").mkdir()
        for count in (100, 1000):
            for number in range(count):
                (pages / f"{number}.xml").write_text(alto_page(words[number * size :][:size]), "utf-8")
            job = f"{count:,} ALTO pages, {count * size:,} words"
            runs[f"read, {job}"] = run_measured("-c", READ, pages)
            runs[f"tag, {job}"] = run_measured("-m", "gritner", "tag", pages, "-o", folder / "out.csv")
    save(
        "scale",
        "Time and memory as the input grows",
        "Whole processes with default options, on Wikipedia text. One text is one document, which is held "
        "until it is written.",
        f"python benchmarks/scale.py --words {size}",
        [
            {"Job": job, "Seconds": round(seconds, 1), "Peak MB": round(peak)}
            for job, (seconds, peak) in runs.items()
        ],
    )


if __name__ == "__main__":
    main()
