import shutil
import sys
from collections import namedtuple
from pathlib import Path

import pytest
from hypothesis import settings

import gritner
from gritner.cli import main
from gritner.progress import log

Outcome = namedtuple("Outcome", "status out err")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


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
