import os
import random
import shutil
import subprocess
import sys
import time
from collections import namedtuple
from pathlib import Path

import pytest
from hypothesis import settings

import gritner
from gritner.cli import main
from gritner.model.source import NEWS_MODEL
from gritner.progress import log

Outcome = namedtuple("Outcome", "status out err")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """The tests and their subprocesses neither read nor fill the user's cache."""
    os.environ["GRITNER_CACHE"] = str(config.cache.mkdir("gritner"))


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and sample files beside the checkout, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("there is no ../shared folder")
    return folder


@pytest.fixture(scope="session")
def tagger():
    return gritner.load()


@pytest.fixture(scope="session")
def plain_tagger():
    return gritner.load(repair=False)


@pytest.fixture(scope="session")
def news_taggers():
    """With repair and without, in front of a model that never learnt from noisy text."""
    return gritner.load(NEWS_MODEL), gritner.load(NEWS_MODEL, repair=False)


@pytest.fixture
def write(tmp_path):
    """Makes a file from text or bytes, and returns its path."""

    def make(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return make


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs a command line in this process, and returns its status, output and messages."""

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["gritner", *map(str, arguments)])
        monkeypatch.setattr(log, "handlers", [])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code, *capsys.readouterr())

    return run_command


@pytest.fixture(scope="session")
def prose():
    """A page of clean text, one sentence a line."""
    return (Path(__file__).parent / "fixtures" / "prose.txt").read_text("utf-8")


@pytest.fixture(scope="session")
def tesseract():
    if not (shutil.which("tesseract") and shutil.which("fc-list")):
        pytest.skip("Tesseract or fontconfig is not installed")


PEOPLE = ["Margaret Wilson", "Peter Johnson", "Ottoline", "Ada Byron", "Hugo", "Nora Price", "Edgar Moss"]
PLACES = ["Bristol", "Germany", "Sweden", "Paris", "Cape Town", "Lisbon", "Nairobi"]
FRAMES = [
    "PER agreed to rebuild the bridge in LOC",
    "the council of LOC asked PER for a path",
    "PER left LOC",
]
FRAMES += ["the work near LOC would take three years", "a teacher said that PER studied the stone"]


@pytest.fixture(scope="session")
def invent():
    """Makes a labelled document of so many simple sentences, no two of them the same."""

    def make(count, seed=0, people=PEOPLE, places=PLACES):
        rng, sentences, tags = random.Random(seed), [], []
        for number in range(count):
            sentences.append([])
            tags.append([])
            for slot in [*rng.choice(FRAMES).split(), str(1000 * seed + number), "."]:
                names = {"PER": people, "LOC": places}.get(slot)
                sentences[-1] += (words := rng.choice(names or [slot]).split())
                tags[-1] += [f"B-{slot}", f"I-{slot}"][: len(words)] if names else ["O"]
        return gritner.Document.from_tokens(sentences, tags)

    return make


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory, invent, prose):
    """An untrained BERT of two narrow layers."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    text = f"{invent(200).text} {prose}"
    words = sorted({word for word in text.split() if word.isalpha()})
    letters = [prefix + letter for letter in sorted(set("".join(text.split()))) for prefix in ("", "##")]
    vocabulary = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *words])
    (folder / "vocab.txt").write_text("\n".join(vocabulary))
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(vocabulary), max_position_embeddings=66, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_kb(tmp_path_factory):
    shutil.unpack_archive(
        Path(__file__).parent / "fixtures" / "kb-1.zip", folder := tmp_path_factory.mktemp("kb")
    )
    return folder


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, invent, tiny_encoder, tiny_kb):
    """Trained by the whole default recipe."""
    folder = tmp_path_factory.mktemp("model")
    gritner.train(invent(300), folder, dev=invent(60, 1), encoder=tiny_encoder, kb=tiny_kb, epochs=8)
    return folder


@pytest.fixture(scope="session")
def f1(invent):
    """A model's score on new sentences."""

    def measure(model, truth=None, **options):
        truth = truth or invent(60, 2)
        return gritner.score(truth, gritner.load(model, **options)(truth))["f1"]

    return measure


@pytest.fixture
def start(tmp_path):
    """Starts a command in a process of its own, which ends with the test."""
    processes = []

    def start_command(*arguments, **options):
        command = [sys.executable, "-m", "gritner", *map(str, arguments)]
        processes.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options))
        return processes[-1]

    yield start_command
    for process in processes:
        process.kill()
        process.wait()
        process.stderr.close()


@pytest.fixture(scope="session")
def wait_until():
    def wait(condition, process=None):
        for _ in range(24_000):
            if found := condition():
                return found
            assert process is None or process.poll() is None, process.stderr.read()
            time.sleep(0.005)
        pytest.fail("it never happened")

    return wait


@pytest.fixture
def tab():
    """A page in Chromium. `requested` lists what it asked for. A script's error or alert fails the test."""
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    quietly = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quietly)
        page, errors = browser.new_context().new_page(), []
        page.requested = []
        page.on("request", lambda request: page.requested.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: errors.append(dialog.message))
        yield page
    assert not errors
