import dataclasses
import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from gritner.errors import GritnerError, InputError
from gritner.knowledge.base import KnowledgeBaseManifest
from gritner.storage import build_once, cache_path, check_replaceable, files_in, replacing

PARTS = ["names.tsv", "passages.jsonl", "sentences.bin"]
HOUR = 3600


def python(code, *arguments, **options):
    imports = "import signal, sys, time\nfrom gritner.storage import *\n"
    return subprocess.Popen([sys.executable, "-c", imports + code, *arguments], text=True, **options)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GRITNER_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def age(cache, seconds, pattern="*"):
    for path in [cache / "swept", *cache.glob(f"*/{pattern}")]:
        os.utime(path, (time.time() - seconds,) * 2)


def store(name, size=400, kind="pages"):
    with replacing(path := cache_path(kind, name).with_suffix(".tsv")) as draft:
        draft.write_bytes(bytes(size))
    return path


def test_the_least_recently_used_entries_make_room(cache, monkeypatch):
    monkeypatch.setenv("GRITNER_CACHE_GB", "0.000001")
    paths = {name: store(name) for name in "abcd"}
    for hours, path in zip([4, 3, 2, 1], paths.values(), strict=True):
        age(cache, hours * HOUR, f"{path.stem}*")
    cache_path("pages", "a")
    assert [name for name, path in paths.items() if path.exists()] == ["a", "d"]


def test_long_unused_entries_go_but_nothing_that_is_not_ours(cache, write):
    old, note, foreign = store("old"), store("model", kind="hub"), write("cache/pages/thesis.txt", "mine")
    age(cache, 31 * 24 * HOUR)
    cache_path("pages", "other")
    assert (old.exists(), note.exists(), foreign.exists()) == (False, True, True)
    assert stat.S_IMODE(old.parent.stat().st_mode) == 0o700


def test_notes_of_what_was_written_go_only_after_a_year(cache, monkeypatch):
    monkeypatch.setenv("GRITNER_CACHE_GB", "0")
    note = store("output", kind="written")
    for days in (360, 370):
        age(cache, days * 24 * HOUR)
        cache_path("pages", "other")
        assert note.exists() == (days == 360)


def test_what_another_run_uses_stays_until_it_ends(cache, monkeypatch):
    monkeypatch.setenv("GRITNER_CACHE_GB", "0")
    code = "print(build_once(cache_path('graphs', 1), lambda one: (one / 'a').write_text('a'))); input()"
    with python(code, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        folder = other.stdout.readline().strip()
        age(cache, HOUR)
        fresh = store("fresh")
        assert Path(folder, "a").exists()
        other.communicate("\n")
    os.utime(cache / "swept", (0, 0))
    cache_path("pages", "other")
    assert (list((cache / "graphs").iterdir()), fresh.exists()) == ([], True)


@pytest.mark.parametrize("fate", ["kept", "deleted", "trained again"])
def test_a_copy_of_weights_does_not_outlive_them(cache, write, fate):
    weights = write("model/weights", "old")
    code = "build_once(cache_path('graphs', 1), lambda one: (one / 'copy').touch(), sys.argv[1:])"
    assert python(code, weights).wait() == 0
    if fate == "deleted":
        weights.unlink()
    elif fate == "trained again":
        weights.write_text("newer")
    cache_path("hub", "any other use")
    assert any(cache.rglob("copy")) == (fate == "kept")


def test_a_limit_that_is_no_number_is_refused(cache, monkeypatch):
    monkeypatch.setenv("GRITNER_CACHE_GB", "5GB")
    with pytest.raises(GritnerError, match="number of gigabytes"):
        build_once(cache_path("graphs", 1), lambda _: None)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_terminated_program_leaves_nothing_half_written(tmp_path, number):
    code = """
signal.signal(signal.SIGHUP, signal.SIG_DFL)
with replacing(sys.argv[1], tidy=True) as draft:
    draft.mkdir()
    print(flush=True)
    time.sleep(100)
"""
    with python(code, tmp_path / "kb", stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        assert any(tmp_path.iterdir())
        program.send_signal(number)
    assert (program.returncode, list(tmp_path.iterdir())) == (-number, [])


@pytest.mark.parametrize("handler", [signal.SIG_DFL, signal.SIG_IGN, print])
def test_a_program_keeps_its_own_way_with_signals(tmp_path, handler):
    before = signal.signal(signal.SIGTERM, handler)
    with replacing(tmp_path / "a") as draft:
        draft.touch()
        assert (signal.getsignal(signal.SIGTERM) is handler) == (handler is not signal.SIG_DFL)
    assert signal.signal(signal.SIGTERM, before) is handler


@pytest.mark.parametrize("umask", [0o022, 0o007, 0o077])
def test_what_libraries_write_obeys_the_umask(tmp_path, umask):
    before = os.umask(umask)
    try:
        with replacing(tmp_path / "one.safetensors") as file, replacing(tmp_path / "model") as folder:
            (folder / "dense").mkdir(parents=True)
            for path in (file, folder / "dense" / "two.safetensors"):
                save_file({"a": np.zeros(1)}, path)
    finally:
        os.umask(before)
    assert [stat.S_IMODE(one.stat().st_mode) for one in tmp_path.rglob("*.safetensors")] == [
        0o666 & ~umask
    ] * 2


def test_a_private_folder_stays_private_when_replaced(tmp_path):
    (tmp_path / "kb").mkdir(0o700)
    with replacing(tmp_path / "kb") as draft:
        draft.mkdir()
    assert stat.S_IMODE((tmp_path / "kb").stat().st_mode) == 0o700


@pytest.mark.parametrize("is_listed", [False, True])
@pytest.mark.parametrize("name", ["notes.txt", "lexicon/mine.npy", "bm25/deep/er/notes.txt", "dense/.hidden"])
def test_a_foreign_file_at_any_depth_is_not_lost(tmp_path, write, name, is_listed):
    shutil.unpack_archive(Path(__file__).parent / "fixtures" / "kb-1.zip", kb := tmp_path / "kb")
    if is_listed:
        write("kb/lexicon/of_a_later_release.npy", "")
        dataclasses.replace(KnowledgeBaseManifest.load(kb), files=files_in(kb)).save(kb)
    write("kb/lexicon/.DS_Store", "")
    check_replaceable(kb, "knowledge base", PARTS, [])
    foreign = write(f"kb/{name}", "mine")
    with pytest.raises(InputError, match=f"also holds {name}"):
        check_replaceable(kb, "knowledge base", PARTS, [])
    check_replaceable(kb, "knowledge base", PARTS, [], overwrite=True)
    with pytest.raises(InputError, match="holds the input"):
        check_replaceable(kb, "knowledge base", PARTS, [foreign], overwrite=True)
    with pytest.raises(InputError, match="not a model"):
        check_replaceable(kb, "model", PARTS, [], overwrite=True)
