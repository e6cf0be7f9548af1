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
from typing import NamedTuple

from common import options, save
from PIL import Image
from playwright.sync_api import Browser, sync_playwright
from playwright.sync_api import Page as Tab

import gritner
from gritner import Document
from gritner.document import Box, Page, PageWord
from gritner.formats.notes import Notes
from gritner.training.corpus import sentences_in

CORPORA = [f"conll03/{split}.conll" for split in ("train", "dev", "test")]
CORPORA += ["hipe2022/HIPE-2022-v2.1-topres19th-train-en.tsv.gz"]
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


class Time(NamedTuple):
    wall: float
    processor: float  # The app's, and that of the page's own thread in the browser.


class Opened:
    def __init__(self, tab: Tab, app: subprocess.Popen[str]) -> None:
        self.tab, self._app = tab, app
        self._meter = tab.context.new_cdp_session(tab)
        self._meter.send("Performance.enable", {"timeDomain": "threadTicks"})

    def processor_time(self) -> float:
        ticks = Path(f"/proc/{self._app.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        metrics = {one["name"]: one["value"] for one in self._meter.send("Performance.getMetrics")["metrics"]}
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + metrics["TaskDuration"]

    def timed(self, keys: str = "", search: str | None = None) -> Time:
        """Only the last key counts, which is the one that acts."""
        *before, last = keys.split() or [""]
        for key in before:
            self.tab.keyboard.press(key)
            self.tab.wait_for_selector("#choices button")
        self.tab.evaluate(WATCH)
        started = self.processor_time()
        if search is None:
            self.tab.keyboard.press(last)
        else:
            self.tab.fill("[name=search]", search)
        taken = Time(self.tab.evaluate("window.drawn") / 1000, self.processor_time() - started)
        self.tab.keyboard.press("Escape")
        return taken


@contextmanager
def opened(browser: Browser, folder: Path) -> Iterator[tuple[Opened, Time, Time]]:
    """With the times from the command to the first screen, and until all is read."""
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
    environment, tab = os.environ | {"GRITNER_CACHE": str(folder / "cache")}, browser.new_page()
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            app, times = Opened(tab, process), []
            tab.goto(next(found[0] for line in process.stderr if (found := re.search(r"http://\S+", line))))
            for sign in ("mark.focused", "#shown:text-matches('names$')"):
                tab.wait_for_selector(sign, timeout=0)
                times.append(Time(time.perf_counter() - started, app.processor_time()))
            yield app, *times
        finally:
            process.terminate()
            tab.close()


def worked(app: Opened) -> dict[str, list[Time]]:
    searches = ["a", "lon", "london", "john", "Mnachester", "university of", "zzz", ""]
    times = {
        "A search": [app.timed(search=words) for words in searches],
        "An action on one mention": list(map(app.timed, ["a", "r", "t ArrowDown Enter", "s x Enter"] * 5)),
        "An action on all alike, or an entry": list(map(app.timed, ["Shift+A", "Shift+R", "Enter"] * 5)),
        "Undo": list(map(app.timed, "u" * 10)),
    }
    app.tab.evaluate(WATCH)
    app.tab.select_option("[name=order]", "count")
    app.tab.evaluate("window.drawn")
    step = f"All alike or undo, on the commonest name ({app.tab.text_content('#rows .count')} mentions)"
    return times | {step: list(map(app.timed, ["Shift+A", "u", "Shift+R", "u", "Enter", "u"]))}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--found", type=Path, help="keep the collection in this file, or take it from there")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        Image.effect_noise((200, 300), 20).resize((2000, 3000)).save(folder / "scan.png")
        if not (found := arguments.found or folder / "made.jsonl").exists():
            gritner.write(pages(arguments.data, arguments.pages), found)
        (folder / "found.jsonl").symlink_to(found.resolve())
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIETLY)
        with opened(browser, folder) as (app, first, whole):
            size = (
                f"{app.tab.text_content('#checked').split()[2]} mentions of {app.tab.text_content('#shown')}"
            )
            times = {"First screen, first start": [first], "All read and grouped, first start": [whole]}
        with opened(browser, folder) as (app, first, whole):
            times |= {"First screen, later start": [first], "All read, later start": [whole]} | worked(app)
    save(
        "review",
        "The review app on a large collection",
        f"{arguments.pages:,} pages of {WORDS} words with boxes, drawn from the sentences of CoNLL-03 and "
        f"topres19th, in one JSONL file: {size}. Seconds in Chromium, from the command or the key until "
        "the screen is drawn. The first screen lists what has been read by then. Processor time is the app's "
        f"and the page's together. The machine's load average was {os.getloadavg()[0]:.0f}.",
        f"python benchmarks/review.py --pages {arguments.pages}",
        [
            {
                "Step": step,
                "Median": round(statistics.median(one.wall for one in own), 2),
                "Slowest": round(max(one.wall for one in own), 2),
                "Processor, median": round(statistics.median(one.processor for one in own), 2),
                "Processor, slowest": round(max(one.processor for one in own), 2),
            }
            for step, own in times.items()
        ],
    )


if __name__ == "__main__":
    main()
