"""Time and peak memory of every command, from the command line, from Python and over HTTP."""

import asyncio
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

import corpora
from common import options, run_measured, save, timed

import gritner
from gritner import Document

MINI = "sentence-transformers/all-MiniLM-L6-v2"
CLIENTS = 16
SENTENCE = "Ann Lee left Rome for the United Nations ."
SIZES = ("One sentence, s", "Usual input, s", "Ten times that, s")
# Runs a command line, and notes how long the Python function behind it took.
TIMED = """
import gritner, gritner.cli, sys, time
report, name = sys.argv.pop(1), sys.argv[1].replace("-", "_")
work = getattr(gritner, name)
def timed(*arguments, **options):
    started, result = time.perf_counter(), work(*arguments, **options)
    open(report, "w").write(str(time.perf_counter() - started))
    return result
setattr(gritner, name, timed)
gritner.cli.main()
"""


def fresh_sentences(data: Path, seed: int) -> Iterator[list[str]]:
    """Wikipedia, which no setting was tuned on."""
    for article in corpora.wikipedia_articles(data, seed):
        for sentence in re.split(r"(?<=[a-z]\.)\s+", article.text):
            if 5 <= len(words := re.findall(r"\w+(?:[-']\w+)*|\S", sentence)) <= 60:
                yield words


def documents_of(sentences: Iterator[list[str]], words: int) -> list[Document]:
    groups = []
    while words > 0:
        groups.append(list(islice(sentences, 10)))
        words -= sum(map(len, groups[-1]))
    return [Document.from_tokens(group) for group in groups]


def command_lines(folder: Path, small: str, names: Path, size: int) -> dict[str, list[object]]:
    text, labels, wrong = (folder / name for name in ("text.jsonl", "labels.conll", "wrong.conll"))
    to_file, to_folder = ["-o", folder / "out.jsonl"], ["-o", folder / "out"]
    one_epoch, scores = [*to_folder, "--fast", "--epochs", 1], range(2 + size // 500)
    return {
        "tag": ["tag", text, *to_file],
        "tag, small model": ["tag", text, *to_file, "--model", small],
        "tag-shards, small model": ["tag-shards", text, *to_folder, "--model", small],
        "repair": ["repair", text, *to_file],
        "convert": ["convert", labels, *to_file],
        "score": ["score", labels, wrong],
        "corrupt": ["corrupt", labels, *to_file, "--typos", 0.2],
        "describe": ["describe", labels, wrong],
        "index": ["index", text, "-o", folder / "kb"],
        "search": ["search", folder / "kb", "the frist president"],
        "sample": ["sample", labels, *to_file],
        "noise-matrix": ["noise-matrix", wrong, labels],
        "merge": ["merge", wrong, labels, *to_file],
        "label": ["label", text, *to_file, "--names", f"LOC={names}"],
        "compare": ["compare", *scores, "--against", *scores],
        "audit, MiniLM": ["audit", wrong, *to_file, "--encoder", MINI],
        "probe, MiniLM": ["probe", wrong, labels, labels, "--encoder", MINI, "--seeds", 1],
        "train --fast, an epoch": ["train", labels, *one_epoch],
        "harden --fast, an epoch": ["harden", small, "--text", text, *one_epoch],
    }


def command_times(data: Path, small: str, usual: int) -> list[dict[str, object]]:
    sentences, figures = fresh_sentences(data, 1), {}
    names = data / "names" / "typed" / "loc.wikipedia.txt.gz"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size in (1, usual, 10 * usual):
            documents = (
                documents_of(sentences, size) if size > 1 else [Document.from_tokens([SENTENCE.split()])]
            )
            gritner.write([Document(one.text) for one in documents], folder / "text.jsonl")
            gritner.write(gritner.load(small).pipe(documents), folder / "labels.conll")
            gritner.corrupt(folder / "labels.conll", folder / "wrong.conll", labels="uniform", level=0.02)
            for title, line in command_lines(folder, small, names, size).items():
                shutil.rmtree(folder / "out", ignore_errors=True)
                seconds, peak = run_measured("-c", TIMED, folder / "took", *line)
                figures.setdefault(title, []).append((seconds, float((folder / "took").read_text()), peak))
    return [
        {
            "Command": title,
            **{size: f"{run[0]:.1f} ({run[1]:.2f})" for size, run in zip(SIZES, runs, strict=True)},
            "Growth": round(runs[2][0] / runs[1][0], 1),
            "Words a second": round(10 * usual / runs[2][0]),
            "Peak MB": " / ".join(str(round(run[2])) for run in runs),
        }
        for title, runs in figures.items()
    ]


@contextmanager
def server(*arguments: str) -> Iterator[tuple[int, int]]:
    """Its port and process."""
    command = [sys.executable, "-m", "gritner", "serve", "--port", "0", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield (
                next(int(line.rpartition(":")[2]) for line in process.stderr if "Listening" in line),
                process.pid,
            )
        finally:
            process.terminate()


async def _client(port: int, texts: Iterator[str]) -> int:
    """The number of errors. It speaks HTTP itself, since a library would take a fifth of our two cores."""
    (reader, writer), errors = await asyncio.open_connection("127.0.0.1", port), 0
    for text in texts:
        body = json.dumps({"texts": [text]}).encode()
        head = b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        writer.write(b"%sContent-Length: %d\r\n\r\n%s" % (head, len(body), body))
        answer = await reader.readuntil(b"\r\n\r\n")
        content = await reader.readexactly(int(re.search(rb"content-length: (\d+)", answer)[1]))
        errors += not answer.startswith(b"HTTP/1.1 200") or json.loads(content)[0]["text"] != text
    writer.close()
    return errors


async def _load(port: int, texts: list[str]) -> tuple[float, int]:
    started, shared = time.perf_counter(), iter(texts)
    errors = await asyncio.gather(*(_client(port, shared) for _ in range(CLIENTS)))
    return time.perf_counter() - started, sum(errors)


def server_speeds(data: Path, small: str) -> list[dict[str, object]]:
    sentences, rows = fresh_sentences(data, 2), []
    for model, requests, length in [(None, 640, 1), (None, 64, 10), (small, 10_000, 1), (small, 400, 10)]:
        texts = [" ".join(chain(*islice(sentences, length))) for _ in range(requests)]
        tagger, words = gritner.load(model), sum(len(text.split()) for text in texts)
        list(tagger.pipe(["Ann Lee left Rome."] * 300))
        batch = timed(lambda tagger=tagger, texts=texts: list(tagger.pipe(texts)))
        with server(*(["--model", model] if model else [])) as (port, process):
            seconds, errors = asyncio.run(_load(port, texts))
            peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1])
        rows.append(
            {
                "Model": "small" if model else "default",
                "Sentences a request": length,
                "Requests": requests,
                "Errors": errors,
                "Words a second": round(words / seconds),
                "Of batch tagging, %": round(100 * batch / seconds),
                "Peak MB": round(peak / 1000),
            }
        )
    return rows


def worker_speeds(data: Path, small: str) -> list[dict[str, object]]:
    sentences, rows = fresh_sentences(data, 3), []
    with tempfile.TemporaryDirectory() as folder:
        for model, words in [(None, 25_000), (small, 200_000)]:
            gritner.write(
                [Document(one.text) for one in documents_of(sentences, words)],
                text := Path(folder, "a.jsonl"),
            )
            command = ["-m", "gritner", "tag", text, "--threads", 1, *(["--model", model] if model else [])]
            one, two = (run_measured(*command, "--workers", count)[0] for count in (1, 2))
            row = {
                "Model": "small" if model else "default",
                "Words": words,
                "One worker, s": one,
                "Two, s": two,
            }
            rows.append(row | {"Ratio": round(one / two, 2)})
    return rows


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("tables", nargs="*", default=["commands", "server", "workers"])
    parser.add_argument("--small", required=True, help="a model from train --fast")
    parser.add_argument("--words", type=int, default=2000, help="in the usual input")
    arguments = parser.parse_args()
    data, small, command = arguments.data, arguments.small, "python benchmarks/commands.py --small MODEL"
    if "commands" in arguments.tables:
        method = (
            f"Wikipedia text, with the small model's labels; the usual input has {arguments.words:,} words. "
            "Each time is that of the whole command line, and in brackets that of its Python function, which "
            "includes loading models. Growth is from the usual input to the large one, and speed is on the "
            "large one."
        )
        save("commands", "Every command", method, command, command_times(data, small, arguments.words))
    if "server" in arguments.tables:
        method = (
            f"{CLIENTS} clients on the same cores post Wikipedia text that the server has not seen. Batch "
            "tagging is `pipe` on the same texts, with the model loaded."
        )
        save("server", "The server", method, command, server_speeds(data, small))
    if "workers" in arguments.tables:
        method = "Whole runs of `tag --threads 1` on Wikipedia text, start-up included."
        save("workers", "Two workers against one", method, command, worker_speeds(data, small))


if __name__ == "__main__":
    main()
