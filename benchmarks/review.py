"""How quickly `gritner review` opens a large collection, and answers a search or an action, in Chromium."""

import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common import options, save
from PIL import Image
from playwright.sync_api import Page as Tab
from playwright.sync_api import sync_playwright

import gritner
from gritner import Document
from gritner.document import Box, Page, PageWord
from gritner.formats.notes import Notes
from gritner.training.corpus import sentences_in

CORPORA = ["conll03", "germeval2014"]
WORDS, WORDS_A_LINE = 500, 10
QUIETLY = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
# Gives the milliseconds from the last key or input until the list has been drawn again.
WATCH = """() => { window.drawn = new Promise((resolve) => {
  let started;
  for (const kind of ["keydown", "input"]) addEventListener(kind, () => (started = performance.now()), true);
  const report = () => requestAnimationFrame(() => resolve(performance.now() - started));
  new MutationObserver(report).observe(document.getElementById("rows"), { childList: true });
}) }"""


def pages(data: Path, count: int) -> Iterator[Document]:
    sentences = sentences_in(gritner.read([data / name for name in CORPORA]), Notes())
    rng = random.Random(0)
    for number in range(count):
        drawn = []
        while sum(len(one.tokens) for one in drawn) < WORDS:
            drawn.append(rng.choice(sentences))
        page = Document.from_tokens(
            [one.words for one in drawn], [one.tags for one in drawn], id=f"{number}.png"
        )
        for at, token in enumerate(token for tokens in page.sentences for token in tokens):
            left, top = at % WORDS_A_LINE * 200, at // WORDS_A_LINE * 50
            page.words.append(PageWord(*token, (Box(1, left, top, left + 180, top + 40),), 0.9))
        page.sentences, page.pages = None, [Page(1, 0, 2000, 3000, "scan.png")]
        page.entities = [
            page.entity(one.start, one.end, one.label, confidence=round(rng.random() ** 0.1, 4))
            for one in page.entities
        ]
        yield page


@contextmanager
def opened(tab: Tab, folder: Path) -> Iterator[tuple[float, float]]:
    """The seconds from the command to the first screen, and until all is read."""
    command = [
        sys.executable,
        "-m",
        "gritner",
        "review",
        "found.jsonl",
        "--decisions",
        "d.db",
        "--no-browser",
    ]
    environment, started = os.environ | {"GRITNER_CACHE": str(folder / "cache")}, time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True) as app:
        try:
            tab.goto(next(found[0] for line in app.stderr if (found := re.search(r"http://\S+", line))))
            tab.wait_for_selector("mark.focused")
            first = time.perf_counter() - started
            tab.wait_for_selector("#shown:text-matches('names$')", timeout=0)
            yield first, time.perf_counter() - started
        finally:
            app.terminate()


def seconds_for(tab: Tab, keys: str = "", search: str | None = None) -> float:
    tab.evaluate(WATCH)
    for key in keys.split():
        tab.keyboard.press(key)
        if key in "tsm":
            tab.wait_for_selector("#choices button")
    if search is not None:
        tab.fill("[name=search]", search)
        tab.keyboard.press("Escape")
    return tab.evaluate("window.drawn") / 1000


def worked(tab: Tab) -> dict[str, list[float]]:
    searches = ["a", "lon", "london", "john", "Mnachester", "university of", "zzz", ""]
    times = {"A search": [seconds_for(tab, search=words) for words in searches]}
    times["An action on one mention"] = [
        seconds_for(tab, keys) for keys in ["a", "r", "t ArrowDown Enter", "s x Enter"] * 5
    ]
    times["An action on all alike, or an entry"] = [
        seconds_for(tab, keys) for keys in ["Shift+A", "Shift+R", "Enter"] * 5
    ]
    times["Undo"] = [seconds_for(tab, "u") for _ in range(10)]
    tab.evaluate(WATCH)
    tab.select_option("[name=order]", "count")
    tab.evaluate("window.drawn")
    count = tab.text_content("#rows .count")
    times[f"All alike and undo, on the commonest name ({count} mentions)"] = [
        seconds_for(tab, keys) for keys in ["Shift+A", "u", "Shift+R", "u", "Enter", "u"]
    ]
    return times


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        Image.effect_noise((2000, 3000), 20).save(folder / "scan.png")
        gritner.write(pages(arguments.data, arguments.pages), folder / "found.jsonl")
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIETLY).new_page()
        with opened(tab, folder) as (first, whole):
            size = f"{tab.text_content('#checked').split()[2]} mentions of {tab.text_content('#shown')}"
            times = {"First screen, first start": [first], "All read and grouped, first start": [whole]}
        with opened(tab, folder) as (first, whole):
            times |= {"First screen, later start": [first], "All read, later start": [whole]} | worked(tab)
    save(
        "review",
        "The review app on a large collection",
        f"{arguments.pages:,} pages of {WORDS} words with boxes, drawn from the sentences of CoNLL-03 "
        f"and GermEval 2014, in one "
        f"JSONL file: {size}. Seconds in Chromium, from the command or the key until the screen is drawn.",
        f"python benchmarks/review.py --pages {arguments.pages}",
        [
            {"Step": step, "Median": round(statistics.median(own), 2), "Slowest": round(max(own), 2)}
            for step, own in times.items()
        ],
    )


if __name__ == "__main__":
    main()
