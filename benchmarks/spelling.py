"""Ordinary spelling correctors, as baselines. Each maps words to their first suggestions."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

from symspellpy import SymSpell, Verbosity


def symspell(words: list[str]) -> dict[str, str]:
    speller = SymSpell(max_dictionary_edit_distance=2)
    speller.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)
    found = {word: speller.lookup(word, Verbosity.TOP, transfer_casing=True) for word in words}
    return {word: suggestions[0].term for word, suggestions in found.items() if suggestions}


def hunspell(words: list[str]) -> dict[str, str]:
    """Needs the hunspell program and its en_US dictionary."""

    def ask(share: list[str]) -> str:
        lines = "".join(f"^{word}\n" for word in share)
        return subprocess.check_output(["hunspell", "-a", "-d", "en_US"], input=lines, text=True)

    cores = os.cpu_count() or 1
    with ThreadPoolExecutor(cores) as pool:
        answers = "".join(pool.map(ask, [words[first::cores] for first in range(cores)])).splitlines()
    return {
        line.split()[1]: line.partition(": ")[2].split(", ")[0] for line in answers if line.startswith("&")
    }
